"""The web server's settings: `gunicorn -c python:autogrd_kb.operations.gunicorn_settings`."""

import os
from typing import Any

from autogrd_kb.operations.preloading import FORKS, import_for_requests, shared_with_forks

wsgi_app = "autogrd_kb.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
# With threads, a slow upload or download is not mistaken for a hung process.
worker_class = "gthread"
threads = 8
timeout = 120
graceful_timeout = 10
keepalive = 75  # longer than a client's or a proxy's, so that the other side closes first
control_socket_disable = True
loglevel = "warning"
preload_app = FORKS


def on_starting(arbiter: Any) -> None:
    if preload_app:
        with shared_with_forks():
            import_for_requests()


def post_worker_init(worker: Any) -> None:
    import_for_requests()
