import os
from pathlib import Path

import pytest
from hypothesis import settings

from subtype_explorer.training.references import References

SHARED = Path(os.environ.get("SUBTYPES_SHARED") or Path(__file__).resolve().parents[2] / "shared")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "cohorts").is_dir():
        pytest.skip("needs the reference cohorts in ../shared, which may not be redistributed")
    return SHARED


@pytest.fixture(scope="session")
def references(shared):
    return References(shared / "cohorts")
