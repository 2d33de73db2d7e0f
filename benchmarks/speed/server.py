"""The embedded server: the wait for first advice, and its memory when idle.

It starts as after a new installation, with no data folder and no compiled kernels. Run nothing else
from the same environment meanwhile: PSS splits a library's pages among all that have it open.
"""

import compileall
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.row import Row
from tests.harness.contributions import advice_for, status_of
from tests.harness.processes import family_of, wait_until
from tests.harness.server import ROOT, Server

MEMORY_MB = 600
SOURCE = ("autogrd", "autogrd_kb", "ranking", "workers", "manage.py")
QUIET_SHARE = 0.1  # of one core: below this, the server counts as idle


@dataclass(frozen=True)
class Start:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(data: Path) -> Iterator[Row]:
    table = data / "delgado2014" / "datasets" / "pima.csv.gz"
    with tempfile.TemporaryDirectory() as folder:
        start = first_start(_ours(Path(folder)), table)
    work = "First start to first advice, `pima`"
    yield Row(work, "its CPU time", start.seconds, start.cpu_seconds, "s")
    work = "Memory of the idle embedded server (PSS)"
    yield Row(work, "the budget", start.megabytes, MEMORY_MB, "MB", at_most=1)


def _ours(folder: Path) -> Path:
    for name in SOURCE[:-1]:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "manage.py", folder)
    return folder


def first_start(root: Path, table: Path) -> Start:
    compileall.compile_dir(root, quiet=1)  # as pip does
    fresh = {"NUMBA_CACHE_DIR": str(root / "kernels"), "AUTOGRD_THREADS": "2"}
    with chdir(root), closing(Server(root / "data", starter=True, root=root, **fresh)) as server:
        started = time.monotonic()
        server.serving = server.spawn("autogrd", "serve", "--port", str(server.port))
        server.wait_until_ready("/healthz")
        api = server.api()
        files = {"file": (table.name, table.read_bytes())}
        reply = api.post("datasets/", data={"target": "target"}, files=files)
        dataset = reply.raise_for_status().json()["id"]
        wait_until(lambda: status_of(api, dataset) == "ready")
        advice_for(api, dataset)
        seconds, cpu_seconds = time.monotonic() - started, _cpu_seconds(server)

        server.wait_until_idle()
        wait_until(lambda: _is_quiet(server))
        memory = sum(each.memory_full_info().pss for each in family_of(server.serving.process.pid))
        return Start(seconds, cpu_seconds, memory / 2**20)


def _cpu_seconds(server: Server) -> float:
    """With that of children which have ended."""
    return sum(sum(each.cpu_times()[:4]) for each in family_of(server.serving.process.pid))


def _is_quiet(server: Server, seconds: float = 5) -> bool:
    before = _cpu_seconds(server)
    time.sleep(seconds)
    return _cpu_seconds(server) - before < QUIET_SHARE * seconds
