"""A cohort's input files, as they were uploaded."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import IO

from subtype_explorer.errors import InputError
from subtype_explorer.store.folder import NotFound, creating
from subtype_explorer.store.job import CALLS
from subtype_explorer.store.shelf import Record, Shelf

MOST_BYTES = 2 * 1024**3
MOST_FILES = 60_000  # 25,000 samples as one file each, with what comes beside them
CHUNK = 1024**2
FORBIDDEN = re.compile(r'[\x00-\x1f\\:*?"<>|]')


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__("A cohort's files may hold 2 GB in all. Compress them with gzip, or split the cohort.")


def add_file(shelf: Shelf, name: str, stream: IO[bytes]) -> None:
    """Stream a file to disk. It replaces one of the same name, and only once it is whole."""
    _check_name(name)
    others = [shelf.path / "files" / other for other in shelf.record().files if other != name]
    if len(others) >= MOST_FILES:
        raise InputError(f"A cohort may have {MOST_FILES:,} files. Upload them as one zip archive.")
    room = MOST_BYTES - sum(path.stat().st_size for path in others)
    digest = hashlib.sha256()
    with shelf.staging() as folder:
        with creating(folder / "upload") as file:
            while chunk := stream.read(CHUNK):
                if file.tell() + len(chunk) > room:
                    raise TooLarge
                digest.update(chunk)
                file.write(chunk)
        with shelf.changing() as record:
            if any(other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in record.files):
                raise InputError(f"{name}: a file and a folder cannot have the same name. Rename one of them.")
            target = shelf.path / "files" / name
            for parent in reversed(Path(name).parents):
                (shelf.path / "files" / parent).mkdir(mode=0o700, exist_ok=True)
            (folder / "upload").replace(target)
            record.files[name] = digest.hexdigest()
            _unread(shelf, record)


def remove_file(shelf: Shelf, name: str) -> None:
    with shelf.lock():
        record = shelf.record()
        if record.files.pop(name, None) is None:
            raise NotFound("This cohort has no such file.")
        _unread(shelf, record)
        shelf.save(record)
        (shelf.path / "files" / name).unlink()
        with suppress(OSError):  # stops at the first folder that still holds something
            for parent in Path(name).parents[:-1]:
                (shelf.path / "files" / parent).rmdir()


def input_paths(shelf: Shelf, record: Record) -> list[Path]:
    """The files and folders as the user dropped them, in order."""
    return [shelf.path / "files" / top for top in dict.fromkeys(name.split("/")[0] for name in record.files)]


def _unread(shelf: Shelf, record: Record) -> None:
    record.draft = None
    shelf.drop_job(CALLS)


def _check_name(name: str) -> None:
    """A name may have folders in it, but can never lead out of the cohort's own."""
    steps = name.split("/")
    if FORBIDDEN.search(name) or any(not step.strip(". ") for step in steps):
        raise InputError(f'{name!r} cannot be a file name. Rename the file without \\ : * ? " < > or |.')
    if len(steps) > 8 or any(len(step.encode()) > 200 for step in steps):
        raise InputError(f"{name[:40]}...: the name is too long. Shorten it.")
