import os
from pathlib import Path

import pytest
from hypothesis import settings

from ..core.training.references import References
from .hosting import library, store

__all__ = ["library", "store"]

SHARED = Path(os.environ.get("SUBTYPES_SHARED") or Path(__file__).resolve().parents[2] / "shared")

# These start servers or processes, or draw whole reports. With those that need the cohorts, they are not `quick`.
SLOW = (
    "tests/api", "tests/browser", "tests/components", "tests/core/jobs", "tests/core/store", "tests/test_",
    "tests/core/ingest/test_limits", "tests/core/ingest/test_properties",
)  # fmt: skip
# The long groups, which start first so that neither worker ends alone. The components precede the browser's own
# servers, which then find UMAP compiled by the shared one.
LONGEST = (
    "tests/components", "tests/browser", "tests/test_", "tests/api", "tests/stats", "tests/core/jobs",
    "tests/core/ingest", "",
)  # fmt: skip

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A free worker takes the next group, whose tests run in order. The longest comes first.

    The browser's tests share a server, whose state is thus the same every time, and others the reference cohorts.
    """
    items.sort(key=lambda item: (not _shares_the_server(item), [*map(item.nodeid.startswith, LONGEST)].index(True)))
    with_references = {item.path for item in items if "references" in item.fixturenames}
    for item in items:
        group = "browser" if _shares_the_server(item) else "references" if item.path in with_references else None
        item.add_marker(pytest.mark.xdist_group(group or item.module.__name__.removeprefix("subtype_explorer.tests.")))
        if "shared" not in item.fixturenames and not item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.quick)


def _shares_the_server(item):
    return item.nodeid.startswith("tests/browser") and not hasattr(item.module, "address")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "cohorts").is_dir():
        pytest.skip("needs the reference cohorts in ../shared, which may not be redistributed")
    return SHARED


@pytest.fixture(scope="session")
def references(shared):
    return References(shared / "cohorts")
