from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from .driver import SHORT_LIVED, App, launch, launch_with_profile, serving

TCGA_FILES = ("counts.parquet", "clinical.csv", "mutations.maf.gz", "cna_gistic.tsv.gz", "mirna_log2rpm.tsv.gz")


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("store")) as address:
        yield address


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    return launch(playwright, SHORT_LIVED)


@pytest.fixture(scope="session")
def profile_for(playwright, tmp_path_factory):
    """The browser that the tests of one server open their tabs in."""
    return cache(lambda address: launch_with_profile(playwright, tmp_path_factory.mktemp("profile"), address))


@pytest.fixture
def app(profile_for, address):
    """A fresh tab. The test fails on a console error, a failed panel or a request that leaves the server."""
    app = App(profile_for(address), address)
    yield app
    text = app.page.locator("body").inner_text()
    app.page.close()
    app.context.clear_cookies()
    app.context.clear_permissions()
    assert app.problems == []
    assert "internal error" not in text


@pytest.fixture(scope="session")
def uploaded(profile_for, address):
    def upload(*files):
        app = App(profile_for(address), address)
        cohort = app.upload(*files)
        app.page.close()
        assert app.problems == []
        return cohort

    return upload


@pytest.fixture(scope="session")
def tcga(uploaded, shared):
    return uploaded(*(shared / "cohorts/tcga" / name for name in TCGA_FILES))


@pytest.fixture(scope="session")
def metabric(uploaded, shared):
    return uploaded(*sorted((shared / "cohorts/metabric").iterdir()))


@pytest.fixture(scope="session")
def no_clinical(uploaded, shared):
    return uploaded(shared / "cohorts/gse31448/log2.tsv.gz")


@pytest.fixture(scope="session")
def one_sample(uploaded, shared):
    return uploaded(shared / "formats/TCGA-A2-A25E-01A.htseq.counts.gz")
