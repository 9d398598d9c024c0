"""Downloads into a cache. A file is there whole or not at all, and every failure says what to do instead."""

import gzip
import hashlib
import logging
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pooch
import requests

from ..errors import InputError
from ..ingest import limits
from .mirror import mirrored, shown

Progress = Callable[[float, str], None]

CHUNK = 2**16
PATIENCE = (20, 120)  # seconds to connect, and of silence; GEO builds some files only when they are asked for
BEGINNING_BYTES = 2**21  # compressed; the header of a series matrix of thousands of samples is far smaller
KEPT_SECONDS, KEPT_BYTES = 30 * 24 * 3600, 5 * limits.UPLOADED_BYTES
ABANDONED_SECONDS = 3600  # a partial file that has not grown for so long was left by a process that was killed
GZIP = b"\x1f\x8b"

pooch.get_logger().setLevel(logging.WARNING)  # it would print each file's hash


class Missing(InputError):
    """The archive says that it has no such file. cBioPortal's storage answers 403 for that."""


class Unreachable(InputError):
    """There was no answer at all."""


class ErrorPage(InputError):
    """A message came in place of the file."""


@dataclass(frozen=True)
class Transfer:
    """The downloads for one cohort, whose own page at the archive is `page`."""

    cache: Path
    page: str
    progress: Progress

    def file(self, address: str, name: str, check: Callable[[Path], None] | None = None) -> Path:
        """The file in the cache. `check` raises EOFError if it is cut short; a gzip file checks itself."""

        def download(_: str, partial: str, _pooch: object) -> None:
            self.progress(0, f"Downloading {name}: 0 MB")
            with Path(partial).open("wb") as file, self._asking(address, name) as (chunks, announced):
                for chunk in chunks:
                    _check_size(max(announced, file.tell() + len(chunk)), address, name)
                    file.write(chunk)
                    share = min(file.tell() / announced, 1) if announced else 0
                    total = f" of {announced / 1e6:,.0f}" if announced else ""
                    self.progress(share, f"Downloading {name}: {file.tell() / 1e6:,.0f}{total} MB")
            (check or self._check_gzip)(Path(partial))

        with self._explaining(address, name):
            cached = self._cached(address)
            return Path(pooch.retrieve(address, None, cached.name, cached.parent, downloader=download))

    def text(self, address: str) -> str:
        """A listing or a short record, which may be a web page. It is never cached: it is asked for what is new."""
        return self._start(address, "").decode(errors="replace")

    def beginning(self, address: str, name: str) -> bytes:
        """The start of a gzip file, unpacked."""
        with self._explaining(address, name):
            with suppress(FileNotFoundError), self._cached(address).open("rb") as file:
                return _unpacked(file.read(BEGINNING_BYTES))
            return _unpacked(self._start(address, name))

    def by_hand(self, address: str) -> str:
        return f"You can download it by hand from {shown(address)} and open it as your own. Its page is {self.page}"

    def _cached(self, address: str) -> Path:
        return self.cache / hashlib.sha256(mirrored(address).encode()).hexdigest()

    def _start(self, address: str, name: str) -> bytes:
        self.progress(0, "Asking the archive")
        start = bytearray()
        with self._explaining(address, name or "a list of files"), self._asking(address, name) as (chunks, _):
            while len(start) < BEGINNING_BYTES and (chunk := next(chunks, b"")):
                start += chunk
        return bytes(start)

    @contextmanager
    def _asking(self, address: str, name: str) -> Iterator[tuple[Iterator[bytes], int]]:
        """The answer piece by piece, and its length if that is announced. With a `name`, it must be a file."""
        headers = {"Accept-Encoding": "identity"}  # so that the length which is announced is the file's own
        with requests.get(mirrored(address), headers=headers, timeout=PATIENCE, stream=True) as response:
            response.raise_for_status()
            length, chunks = response.headers.get("Content-Length", ""), response.iter_content(CHUNK)
            try:
                if not (first := next(chunks, b"")):
                    raise EOFError
                if name and _is_message(first, name.endswith(".gz") and "Content-Encoding" not in response.headers):
                    cause = f"The archive sent an error page in place of {name}. Try again later."
                    raise ErrorPage(f"{cause} {self.by_hand(address)}")
                yield chain([first], chunks), int(length) if length.isdecimal() else 0
            except requests.ConnectionError as error:  # the archive had answered, so the transfer broke off
                raise EOFError from error

    def _check_gzip(self, path: Path) -> None:
        with path.open("rb") as file:
            if file.read(2) != GZIP:
                return
        with gzip.open(path) as file:
            while file.read(16 * CHUNK):
                limits.check_expanded("The download", file.tell())
                self.progress(1, "Checking the download")

    @contextmanager
    def _explaining(self, address: str, name: str) -> Iterator[None]:
        try:
            yield
        except requests.HTTPError as error:
            assert error.response is not None
            status = error.response.status_code
            if status in (403, 404, 410):
                raise Missing(f"The archive does not offer {name} (HTTP {status}). {self.by_hand(address)}") from None
            cause = f"The archive is busy or out of order, and did not send {name} (HTTP {status}). Try again later."
            raise InputError(f"{cause} {self.by_hand(address)}") from None
        except (requests.ConnectionError, requests.Timeout) as error:
            fault = "its certificate is not trusted" if isinstance(error, requests.exceptions.SSLError) else "no answer"
            cause = f"The archive cannot be reached ({fault}). Check this computer's network connection, or its proxy."
            raise Unreachable(f"{cause} {self.by_hand(address)}") from None
        except (requests.RequestException, EOFError, zlib.error, gzip.BadGzipFile):
            cause = f"The transfer of {name} broke off or was damaged, so none of it was kept. Try again."
            raise InputError(f"{cause} {self.by_hand(address)}") from None


def _is_message(start: bytes, expects_gzip: bool) -> bool:
    if expects_gzip:
        return not GZIP.startswith(start[:2])
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{"))


def _check_size(size: int, address: str, name: str) -> None:
    if size > limits.UPLOADED_BYTES:
        raise limits.TooLarge(
            f"{name} is larger than {limits.UPLOADED_BYTES / limits.GIGABYTE:g} GB, which is the limit for a "
            f"cohort. You can download it by hand from {shown(address)} and split it into parts."
        )


def _unpacked(start: bytes) -> bytes:
    """A server that compresses what it sends may have had the file unpacked on the way."""
    return zlib.decompressobj(wbits=31).decompress(start, 4 * limits.LINE_BYTES) if start.startswith(GZIP) else start


def prune(cache: Path) -> None:
    """Remove what is old, so that corrections reach the user, and then the oldest for as long as there is too much."""
    files = []
    for path in cache.iterdir():
        with suppress(FileNotFoundError):  # another download has just finished with it
            files.append((path.stat(), path))
    kept = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        kept += status.st_size
        lifetime = ABANDONED_SECONDS if path.name.startswith("tmp") else KEPT_SECONDS
        if time.time() - status.st_mtime > lifetime or kept > KEPT_BYTES:
            path.unlink(missing_ok=True)
