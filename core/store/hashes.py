"""The fingerprint of a cohort's input, which every report records."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def combined_hash(digests: Iterable[str]) -> str:
    """One file's own SHA-256; for several, the SHA-256 of theirs, sorted and one a line. Names do not count."""
    ordered = sorted(digests)
    if len(ordered) == 1:
        return ordered[0]
    return hashlib.sha256("".join(f"{digest}\n" for digest in ordered).encode()).hexdigest()


def input_hash(paths: Iterable[Path]) -> str:
    """The same value as an upload of these files and folders gets."""
    files = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]
    return combined_hash(map(file_digest, files))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
