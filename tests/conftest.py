"""Imports each test as a module of the package, whatever the clone's folder is called."""

import os
from importlib import import_module
from pathlib import Path

import pytest

# For the workers and every process that a test starts. Idle threads would spin on the core that the other worker needs,
# and each new data folder would compile UMAP again.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).resolve().parents[1] / ".pytest_cache/numba"))

pytest_plugins = [
    f"subtype_explorer.tests.{name}"
    for name in ("fixtures", "api.fixtures", "browser.fixtures", "core.archives.fixtures", "core.ingest.fixtures")
]


class ModuleOfPackage(pytest.Module):
    def _getobj(self):
        parts = self.path.relative_to(self.config.rootpath).with_suffix("").parts
        return import_module(".".join(["subtype_explorer", *parts]))


def pytest_pycollect_makemodule(module_path, parent):
    return ModuleOfPackage.from_parent(parent, path=module_path)
