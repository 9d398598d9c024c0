"""Everything that the Check page shows, in a form that can be stored as JSON."""

from pydantic import BaseModel


class Reading(BaseModel):
    samples: int
    genes: int
    questions: tuple[str, ...] = ()
