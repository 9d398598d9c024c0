"""What was asked of the background workers, and how far they are."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from subtype_explorer.store.folder import new_token
from subtype_explorer.view import View

CALLS = "calls"  # the key of a cohort's own job, which reads or classifies; every other key is a procedure's
EMBEDDING = "embedding"
INTERRUPTED = "The work was interrupted, because the server or its worker stopped. Start it again."


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(BaseModel):
    """A cohort has at most one job for each key. A new one replaces it, and `token` tells the two apart."""

    key: str
    token: str = Field(default_factory=new_token)
    state: JobState = JobState.QUEUED
    share: float = 0.0
    step: str = "Waiting to start"
    message: str = ""  # why it failed
    resumed: bool = False
    reads: bool = False  # for CALLS: the files are still to be read
    classifies: bool = False  # for CALLS
    embeds: bool = False  # for CALLS: queue the UMAP afterwards
    view: View = View()
    options: dict[str, Any] = {}

    @property
    def active(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    def but(self, **changes: Any) -> "Job":
        return self.model_copy(update=changes)
