"""The Celery application as a worker runs it."""

import ctypes
import gc
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import django
import psutil
from billiard.exceptions import TimeLimitExceeded, WorkerLostError
from celery import shared_task, signals
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "autogrd_kb.settings")
django.setup()

from autogrd_kb.jobs import execution, presence  # noqa: E402
from autogrd_kb.jobs.broker import TASK_NAME, app  # noqa: E402
from autogrd_kb.jobs.models import Job  # noqa: E402
from autogrd_kb.operations.preloading import FORKS, import_for_jobs, shared_with_forks  # noqa: E402
from autogrd_kb.operations.sweeper import sweep_until  # noqa: E402
from ranking.runner.threads import thread_count  # noqa: E402

NAME = os.environ["AUTOGRD_WORKER"]  # QUEUE@MACHINE:PID, set by `python -m workers`
QUEUE = NAME.partition("@")[0]
# Evaluations are exempt: the runner limits each algorithm itself.
TIME_LIMIT_HOURS = 2
START_METHOD = "fork" if FORKS else "spawn"
HAND_BACK_SECONDS = 8  # then the jobs are left to the sweeper

logger = logging.getLogger("autogrd_kb.workers")
logging.captureWarnings(True)

app.conf.update(
    imports=[__name__],
    # Forked processes share the libraries that this one imports. It must never fit a model:
    # XGBoost hangs in the child of a process that has used OpenMP.
    worker_pool_start_method=START_METHOD,
    worker_proc_alive_timeout=600,  # covers loading the kernels on a busy machine
    worker_lost_wait=1,
    worker_prefetch_multiplier=1,
    worker_max_memory_per_child=2 << 20,  # kB; replaced after its job, to give memory back
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
    task_time_limit=TIME_LIMIT_HOURS * 3600 if QUEUE == "main" else None,
)


@shared_task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()
    job = execution.execute(job_id, NAME)
    if job and job.parent_id is None:  # a collection takes too long to follow each part of a fit
        gc.collect()
    _give_memory_back()


def _give_memory_back() -> None:
    """glibc keeps what a job has freed, which leaves an idle process as large as its last job."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


@signals.setup_logging.connect
def keep_the_servers_logging(**kwargs: Any) -> None:
    """Celery replaces the logging configuration unless this signal has a receiver."""


@signals.worker_init.connect
def get_ready_to_fork(**kwargs: Any) -> None:
    if QUEUE != "main":
        return
    with shared_with_forks():
        warm_up = import_module("workers.warm_up")
        warm_up.compile_kernels(START_METHOD)
        if FORKS:
            import_for_jobs()
            warm_up.load_kernels()


@signals.worker_process_init.connect
def get_ready(**kwargs: Any) -> None:
    if QUEUE == "main" and not FORKS:
        import_module("workers.warm_up").load_kernels()


_no_forks = threading.RLock()
os.register_at_fork(
    before=_no_forks.acquire, after_in_parent=_no_forks.release, after_in_child=_no_forks.release
)


@contextmanager
def _database() -> Iterator[None]:
    """A lost pool process is replaced at any time, and must not inherit a connection."""
    with _no_forks:
        try:
            yield
        except DatabaseError as error:
            logger.warning("The database does not answer: %s", error)
        finally:
            connection.close()


@signals.task_failure.connect
def record_lost_process(exception: Exception, args: list[int], **kwargs: Any) -> None:
    """The parent knows of a pool process's death, and why, long before the sweeper would."""
    if isinstance(exception, TimeLimitExceeded):
        reason = f"The job was stopped after {TIME_LIMIT_HOURS} hours."
    elif isinstance(exception, WorkerLostError):
        reason = f"The job's process died, perhaps for lack of memory. {exception}"
    else:
        return
    with _database():
        execution.record_failure(Job.objects.filter(pk=args[0], worker=NAME), reason)


def _attend() -> None:
    """Say that this worker is alive until it stops, and then give up its jobs."""
    while not _stopping.is_set():
        with _database():
            presence.announce(NAME, QUEUE, slots=app.conf.worker_concurrency)
        _stopping.wait(presence.ANNOUNCE_SECONDS)
    with _database():
        execution.hand_back(Job.objects.filter(worker=NAME))
        presence.leave(NAME)


_stopping = threading.Event()
_attendant = threading.Thread(target=_attend, name="presence", daemon=True)
_sweeper = threading.Thread(target=sweep_until, args=[_stopping, _database], daemon=True)


def sweep_once_ready() -> None:
    signals.worker_ready.connect(lambda **kwargs: _sweeper.start(), weak=False)


@signals.worker_ready.connect
def start_attending(sender: Any, **kwargs: Any) -> None:
    app.conf.worker_concurrency = sender.controller.concurrency
    _attendant.start()
    size = app.conf.worker_concurrency, thread_count()
    logger.info("The %s worker is ready: %d processes of %d threads.", QUEUE, *size)


@signals.worker_shutting_down.connect
def stop_at_once(**kwargs: Any) -> None:
    """Celery would wait for running jobs, perhaps for hours. Any of them is safe to start again."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "semaphore_tracker" not in str(process.cmdline()):  # it tidies up after us
                process.kill()
    _stopping.set()
    for thread, seconds in ((_attendant, HAND_BACK_SECONDS), (_sweeper, 2)):
        if thread.is_alive():
            thread.join(seconds)
    os._exit(0)
