"""Makes a checkout importable as it is installed: `core/` is the package, and the other folders lie beneath it.

The wheel gets the same layout from pyproject.toml, and mypy from the links in .ci/layout.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

root = Path(__file__).resolve().parent
folders = [str(root / "core"), str(root)]
spec = spec_from_file_location(__name__, root / "core" / "__init__.py", submodule_search_locations=folders)
assert spec and spec.loader
sys.modules[__name__] = package = module_from_spec(spec)
spec.loader.exec_module(package)
