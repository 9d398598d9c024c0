import pandas as pd
import pytest

from subtype_explorer.analysis.procedure import Procedure
from subtype_explorer.dataset import Outcome
from subtype_explorer.errors import Unavailable
from subtype_explorer.jobs import work
from subtype_explorer.jobs.queue import Lane
from subtype_explorer.view import Condition, View
from tests.hosting import add_small, work_off


@pytest.fixture
def run(library, monkeypatch):
    """Run a function as the procedure "ensemble" on the Basal samples, and return the job and the dataset."""
    id = add_small(library)

    def run(function):
        monkeypatch.setattr(work, "procedure", lambda key: Procedure("Trial", function))
        library.start(id, "ensemble", View(filters=(Condition(column="bcc", values=("Basal",)),)), {"score": 7})
        work_off(Lane.PROCEDURES)
        return library.job(id, "ensemble"), library.open(id)

    return run


def score(scene, options, progress):
    return Outcome(pd.DataFrame({"score": options["score"]}, scene.table.index))


def test_a_procedure_gets_the_view_and_options_and_its_columns_join_the_table(run):
    job, dataset = run(score)
    assert job.state == "done"
    assert dataset.table["score"].dropna().to_dict() == {"s2": 7, "s3": 7}


@pytest.mark.parametrize(
    ("error", "message"), [(Unavailable("Too few."), "Too few."), (KeyError("s2"), "internal error (KeyError)")]
)
def test_a_failed_procedure_says_why_and_leaves_its_last_outcome(run, error, message):
    def fail(*_):
        raise error

    run(score)
    job, dataset = run(fail)
    assert (job.state, "score" in dataset.table) == ("failed", True)
    assert message in job.message


def test_progress_is_shown_and_a_cancel_ends_the_procedure_there(run, library, monkeypatch):
    monkeypatch.setattr(work, "SECONDS_BETWEEN_REPORTS", -1)
    seen = []

    def cancelled(scene, options, progress):
        progress(0.5, "Half way")
        seen.append(library.job(scene.dataset.id, "ensemble"))
        library.cancel(scene.dataset.id, "ensemble")
        progress(0.6, "Further")
        seen.append("went on")

    job, dataset = run(cancelled)
    assert [(each.state, each.share, each.step) for each in seen] == [("running", 0.5, "Half way")]
    assert (job.state, dataset.outcomes) == ("cancelled", {})
