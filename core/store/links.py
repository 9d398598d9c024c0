"""Links. Each is a finished page, drawn when it was shared, so its holder never reaches the cohort itself."""

import gzip
import re
import secrets
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from subtype_explorer.store.cohort_folder import CohortFolder
from subtype_explorer.store.folder import NotFound, area, write
from subtype_explorer.view import View

TOKEN = re.compile(r"[A-Za-z0-9_-]{32}")
NO_SUCH_LINK = "This link has expired, was withdrawn or is incomplete. Ask its sender for a new one."


class Link(BaseModel):
    token: str = Field(default_factory=lambda: secrets.token_urlsafe(24))
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    expires: datetime | None = None
    title: str
    note: str = ""
    hides_ids: bool = False
    view: View  # for the owner to reopen; never served

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)


def add_link(folder: CohortFolder, link: Link, page: str) -> None:
    packed = gzip.compress(page.encode(), compresslevel=4)
    with folder.lock():
        folder.record()
        write(folder.path / "links" / f"{link.token}.html.gz", packed)
        write(folder.path / "links" / f"{link.token}.json", link.model_dump_json().encode())


def links_of(folder: CohortFolder) -> list[Link]:
    """The links that still work, newest first. Expired ones are removed."""
    with folder.lock():
        links = [Link.model_validate_json(path.read_bytes()) for path in (folder.path / "links").glob("*.json")]
    for link in links:
        if link.expired:
            revoke_link(folder, link.token)
    return sorted((link for link in links if not link.expired), key=lambda link: link.created, reverse=True)


def revoke_link(folder: CohortFolder, token: str) -> None:
    if not TOKEN.fullmatch(token):
        raise NotFound(NO_SUCH_LINK)
    with folder.lock():
        for ending in ("json", "html.gz"):
            (folder.path / "links" / f"{token}.{ending}").unlink(missing_ok=True)


def linked_page(token: str) -> bytes:
    """The page, gzipped, for whoever holds the token."""
    try:
        for path in area("cohorts").glob(f"*/*/links/{token}.json") if TOKEN.fullmatch(token) else ():
            if not Link.model_validate_json(path.read_bytes()).expired:
                return path.with_suffix(".html.gz").read_bytes()
    except FileNotFoundError:  # revoked just now
        pass
    raise NotFound(NO_SUCH_LINK)
