"""Imports each test as a module of the package, whatever the clone's folder is called."""

import gc
import os
import tempfile
from importlib import import_module
from pathlib import Path

import psutil
import pytest

# For the workers and every process that a test starts. Idle threads would spin on the core that the other worker needs,
# and each new data folder would compile UMAP again.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).resolve().parents[1] / ".pytest_cache/numba"))
# Linux's allocator then keeps freed memory, where it would hand it back and fault it in again page by page.
os.environ.setdefault(
    "GLIBC_TUNABLES", f"glibc.malloc.mmap_threshold={2**25}:glibc.malloc.trim_threshold={2**28}:glibc.malloc.hugetlb=1"
)
gc.set_threshold(50_000)  # at Python's own 700 objects, the collector took 4% of a worker's time

pytest_plugins = [
    f"subtype_explorer.tests.{name}"
    for name in ("fixtures", "api.fixtures", "browser.fixtures", "core.archives.fixtures", "core.ingest.fixtures")
]

MEMORY, ROOM = Path("/dev/shm"), 8e9  # bytes


def pytest_configure(config):
    """Temporary files stay in memory if it has room, and go at the end. To keep them on disk, set TMPDIR."""
    if "TMPDIR" in os.environ or not MEMORY.is_dir() or os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        return
    if min(psutil.disk_usage(str(MEMORY)).free, psutil.virtual_memory().available) > ROOM:
        folder = tempfile.TemporaryDirectory(dir=MEMORY, ignore_cleanup_errors=True)
        os.environ["TMPDIR"] = tempfile.tempdir = folder.name
        config.add_cleanup(folder.cleanup)


class ModuleOfPackage(pytest.Module):
    def _getobj(self):
        parts = self.path.relative_to(self.config.rootpath).with_suffix("").parts
        return import_module(".".join(["subtype_explorer", *parts]))


def pytest_pycollect_makemodule(module_path, parent):
    return ModuleOfPackage.from_parent(parent, path=module_path)
