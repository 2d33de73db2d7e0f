"""`autogrd serve`: a whole knowledge base on one machine, from one command."""

import gc
import http.client
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from django.conf import settings
from django.db import connection

from autogrd_kb.operations.data_folder import data_folder, only_server_of
from autogrd_kb.operations.manage import plain_errors, set_up_django
from autogrd_kb.operations.preloading import (
    FORKS,
    import_for_jobs,
    import_for_requests,
    shared_with_forks,
)
from autogrd_kb.operations.supervisor import PYTHON, Program, Supervisor
from ranking.vocabulary.errors import InputError

BACKGROUND = (
    Program("worker", [*PYTHON, "workers", "main"], forked=FORKS),
    Program("evaluator", [*PYTHON, "workers", "evaluate", "--sweep"], forked=FORKS),
)
WEB = "web server"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

say = partial(print, flush=True)


def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Prepare the knowledge base, then run its processes until Ctrl-C. Port 0 picks a free one."""
    folder = data_folder()
    os.environ |= {"AUTOGRD_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "autogrd_kb.settings"}
    log = folder / "server.log"
    with only_server_of(folder), _bound(host, port) as listener:
        address = _set_address(host, listener)
        supervisor = Supervisor(_log_writer(log), say)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        try:
            say(f"Starting AutoGRD KB. Data folder: {folder}")
            if FORKS:
                _preload()
            _start_background(supervisor)
            supervisor.start([_web_server(listener, folder)])
            while not _answers(listener):
                if not supervisor.is_running(WEB):
                    sys.exit(f"The web server did not start. The reason is in {log}.")
                time.sleep(0.1)
            say(f"AutoGRD KB is running at {address}\nIts log is {log}. Ctrl-C stops it.")
            while True:
                supervisor.restart_stopped()
                time.sleep(0.5)
        except KeyboardInterrupt:
            pass
        finally:
            for number in STOP_SIGNALS:  # `make` passes on a second one
                signal.signal(number, signal.SIG_IGN)
            supervisor.stop()


def _preload() -> None:
    """The processes are forks of this one, so the libraries are imported and held only once."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps what is freed
    with plain_errors(), shared_with_forks():
        set_up_django()
        import_for_requests()
        import_for_jobs()


def _start_background(supervisor: Supervisor) -> None:
    """A child prepares the knowledge base, so that its memory and connections end with it."""
    forking = multiprocessing.get_context("fork")  # on macOS, no library is here yet
    migrated = forking.Event()
    child = forking.Process(target=_prepare, args=[migrated.set])
    child.start()
    try:
        while child.is_alive() and not migrated.wait(0.1):
            pass
        if migrated.is_set():
            supervisor.start(BACKGROUND)  # the kernels compile while the starter pack loads
        child.join()
    finally:
        child.kill()
    if child.exitcode:
        sys.exit(child.exitcode)


def _prepare(on_migrated: Callable[[], None]) -> None:
    gc.disable()  # it makes a million objects, and ends soon after
    with suppress(KeyboardInterrupt), plain_errors():
        set_up_django()
        # These import models, which needs Django set up.
        from autogrd_kb.jobs.recovery import recover_from_crash
        from autogrd_kb.operations.preparation import prepare
        from autogrd_kb.operations.schema import migrate

        migrate()
        if not settings.TEAM_MODE:
            recover_from_crash()
        on_migrated()
        prepare(say)
        connection.close()


def _web_server(listener: socket.socket, folder: Path) -> Program:
    config = "python:autogrd_kb.operations.gunicorn_settings"
    command = [*PYTHON, "gunicorn", "-c", config, "--bind", f"fd://{listener.fileno()}"]
    command += ["--chdir", str(folder)]  # gunicorn imports from its current folder, despite -P
    if "WEB_CONCURRENCY" not in os.environ and not os.environ.get("DATABASE_URL"):
        command += ["--workers", "1", "--threads", "16"]  # each would hold its own loaded models
    return Program(WEB, command, pass_fds=[listener.fileno()], forked=FORKS)


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Take the port before the slow steps, so that a clash is reported at once."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host."
            ) from None
        yield listener


def _set_address(host: str, listener: socket.socket) -> str:
    """Tell the settings where users find the server, unless the environment already does."""
    bound, port = listener.getsockname()[:2]
    if ipaddress.ip_address(bound).is_unspecified and not os.environ.get("AUTOGRD_URL"):
        os.environ.setdefault("AUTOGRD_ALLOWED_HOSTS", "*")  # we cannot know the machine's names
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    os.environ["AUTOGRD_URL"] = os.environ.get("AUTOGRD_URL") or own
    return os.environ["AUTOGRD_URL"]


def _answers(listener: socket.socket) -> bool:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    with suppress(OSError), closing(http.client.HTTPConnection(host, port, timeout=2)) as probe:
        probe.request("GET", "/healthz")
        return probe.getresponse().status == 200
    return False


def _log_writer(path: Path) -> Callable[[str], None]:
    """The processes' lines go to a file, or they would scroll the admin's password away."""
    handler = RotatingFileHandler(path, maxBytes=20 << 20, backupCount=3, encoding="utf-8")
    logging.raiseExceptions = False  # a full disk is no reason to flood the terminal

    def write(line: str) -> None:
        handler.handle(logging.makeLogRecord({"msg": line}))

    return write
