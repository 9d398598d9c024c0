"""Run the app under gunicorn, or under waitress on Windows."""

import gc
import sys
import threading
from importlib import import_module
from typing import Any

from ..core.store.folder import data_folder

THREADS = 16
SECONDS_TO_FIRST_PAGE = 3


def serve(host: str, port: int) -> None:
    if sys.platform == "win32":
        import waitress

        from ..core.ingest.limits import UPLOADED_BYTES

        _announce(host, port)
        waitress.serve(
            _load(),
            host=host,
            port=port,
            threads=THREADS,
            server_name=host,
            max_request_body_size=UPLOADED_BYTES,
            clear_untrusted_proxy_headers=False,  # they are how the app knows that it is behind a proxy
        )
        return

    from gunicorn.app.base import BaseApplication

    class Application(BaseApplication):
        def load_config(self) -> None:
            settings: dict[str, Any] = {
                "bind": _address(host, port),
                "when_ready": lambda _: _announce(host, port),
                "workers": 1,
                "threads": THREADS,
                "timeout": 120,
                "keepalive": 600,  # the default of 2 s closes a connection just as its user clicks again
                "graceful_timeout": 3,
                "loglevel": "warning",
                "umask": 0o077,
                "control_socket_disable": True,  # recent releases only
            }
            for name, value in settings.items():
                if name in self.cfg.settings:
                    self.cfg.set(name, value)

        def load(self) -> Any:
            return _load()

    Application().run()


def _announce(host: str, port: int) -> None:
    lines = [f"Subtype Explorer is at http://{_address(host, port)}/ (Ctrl-C stops it)."]
    lines.append(f"Cohorts are kept in {data_folder()}.")
    if host not in ("127.0.0.1", "localhost", "::1"):
        lines.append("At this address everybody must sign in. Add an account with: subtypes users add NAME")
    print("\n".join(lines), file=sys.stderr)


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _load() -> Any:
    from ..core.jobs.supervisor import supervise_in_background

    supervise_in_background()  # first, so that a worker builds the example while Dash is being imported

    gc.disable()  # importing makes many objects and no garbage
    from ..app import server

    gc.freeze()
    gc.enable()
    preloading = threading.Timer(SECONDS_TO_FIRST_PAGE, _preload)
    preloading.daemon = True
    preloading.start()
    return server


def _preload() -> None:
    """Load what the first page does without, before another page or a search has to wait for it."""
    from ..core.vocabulary.gene_names import approved_symbol

    approved_symbol("no such gene")  # it is looked for among every spelling, and those are indexed on first use
    for name in ("scipy.stats", "scipy.cluster.hierarchy", "lifelines"):
        import_module(name)
    gc.freeze()
