"""The data and fitted models that ship with the product. Models are JSON, never pickles."""

import gzip
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from subtype_explorer import data

DATA = Path(data.__file__).resolve().parent
VERSION = "0.1.0"
THREADS = min(os.cpu_count() or 1, 4)  # for one piece of work


def models_folder() -> Path:
    """The shipped models, unless SUBTYPES_MODELS names a folder of the user's own."""
    return Path(os.environ.get("SUBTYPES_MODELS") or DATA / "models")


@cache
def read_model(name: str) -> dict[str, Any]:
    return orjson.loads(gzip.decompress((models_folder() / f"{name}.json.gz").read_bytes()))


def write_model(name: str, model: dict[str, Any]) -> None:
    text = orjson.dumps(model, option=orjson.OPT_SERIALIZE_NUMPY)
    models_folder().mkdir(parents=True, exist_ok=True)
    (models_folder() / f"{name}.json.gz").write_bytes(gzip.compress(text, mtime=0))
    read_model.cache_clear()
    models_version.cache_clear()


@cache
def models_version() -> str:
    """A short hash of all the models in use, recorded with every result."""
    content = b"".join(path.read_bytes() for path in sorted(models_folder().glob("*.json.gz")))
    return hashlib.sha256(content).hexdigest()[:12]
