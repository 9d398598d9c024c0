"""A cohort's input files, as they were uploaded."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import IO

from subtype_explorer.errors import InputError
from subtype_explorer.store.cohort_folder import CohortFolder, Record
from subtype_explorer.store.folder import NotFound, creating
from subtype_explorer.store.job import CALLS

MOST_BYTES = 2 * 1024**3
MOST_FILES = 60_000  # 25,000 samples as one file each, with what comes beside them
CHUNK = 1024**2
FORBIDDEN = re.compile(r'[\x00-\x1f\\:*?"<>|]')


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__("A cohort's files may hold 2 GB in all. Compress them with gzip, or split the cohort.")


def add_file(folder: CohortFolder, name: str, stream: IO[bytes]) -> None:
    """Stream a file to disk. It replaces one of the same name, and only once it is whole."""
    _check_name(name)
    others = [folder.path / "files" / other for other in folder.record().files if other != name]
    if len(others) >= MOST_FILES:
        raise InputError(f"A cohort may have {MOST_FILES:,} files. Upload them as one zip archive.")
    room = MOST_BYTES - sum(path.stat().st_size for path in others)
    digest = hashlib.sha256()
    with folder.staging() as staged:
        with creating(staged / "upload") as file:
            while chunk := stream.read(CHUNK):
                if file.tell() + len(chunk) > room:
                    raise TooLarge
                digest.update(chunk)
                file.write(chunk)
        with folder.changing() as record:
            if any(other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in record.files):
                raise InputError(f"{name}: a file and a folder cannot have the same name. Rename one of them.")
            target = folder.path / "files" / name
            for parent in reversed(Path(name).parents):
                (folder.path / "files" / parent).mkdir(mode=0o700, exist_ok=True)
            (staged / "upload").replace(target)
            record.files[name] = digest.hexdigest()
            _unread(folder, record)


def remove_file(folder: CohortFolder, name: str) -> None:
    with folder.lock():
        record = folder.record()
        if record.files.pop(name, None) is None:
            raise NotFound("This cohort has no such file.")
        _unread(folder, record)
        folder.save(record)
        (folder.path / "files" / name).unlink()
        with suppress(OSError):  # stops at the first folder that still holds something
            for parent in Path(name).parents[:-1]:
                (folder.path / "files" / parent).rmdir()


def input_paths(folder: CohortFolder, record: Record) -> list[Path]:
    """The files and folders as the user dropped them, in order."""
    return [folder.path / "files" / top for top in dict.fromkeys(name.split("/")[0] for name in record.files)]


def _unread(folder: CohortFolder, record: Record) -> None:
    record.draft = None
    folder.drop_job(CALLS)


def _check_name(name: str) -> None:
    """A name may have folders in it, but can never lead out of the cohort's own."""
    steps = name.split("/")
    if FORBIDDEN.search(name) or any(not step.strip(". ") for step in steps):
        raise InputError(f'{name!r} cannot be a file name. Rename the file without \\ : * ? " < > or |.')
    if len(steps) > 8 or any(len(step.encode()) > 200 for step in steps):
        raise InputError(f"{name[:40]}...: the name is too long. Shorten it.")
