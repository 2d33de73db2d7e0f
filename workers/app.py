"""The Celery application as a worker runs it. Each pool process imports this afresh."""

import logging
import os
import threading
from contextlib import suppress
from typing import Any

import django
import psutil
from billiard.exceptions import TimeLimitExceeded, WorkerLostError
from celery import shared_task, signals
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "autogrd_kb.settings")
django.setup()

from autogrd_kb.jobs import execution, presence  # noqa: E402
from autogrd_kb.jobs.broker import TASK_NAME, app  # noqa: E402
from autogrd_kb.jobs.models import Job  # noqa: E402
from autogrd_kb.jobs.registry import load_handlers  # noqa: E402

NAME = os.environ["AUTOGRD_WORKER"]  # QUEUE@MACHINE:PID, set by `python -m workers`
QUEUE = NAME.partition("@")[0]
# Evaluations are exempt: the runner limits each algorithm itself.
TIME_LIMIT_HOURS = 2
HAND_BACK_SECONDS = 8  # then the jobs are left to the sweeper

logger = logging.getLogger(__name__)
logging.captureWarnings(True)

app.conf.update(
    imports=[__name__],
    # After a fork, XGBoost hangs and numba dies if the parent has used OpenMP.
    worker_pool_start_method="spawn",
    worker_proc_alive_timeout=600,  # covers compiling the kernels on a busy machine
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
    execution.execute(job_id, NAME)


@signals.setup_logging.connect
def keep_the_servers_logging(**kwargs: Any) -> None:
    """Celery replaces the logging configuration unless this signal has a receiver."""


@signals.worker_process_init.connect
def get_ready(**kwargs: Any) -> None:
    if QUEUE == "main":
        from workers.warm_up import warm_up  # only pool processes need the science

        load_handlers()
        warm_up(settings.DATA_DIR)


@signals.task_failure.connect
def record_lost_process(exception: Exception, args: list[int], **kwargs: Any) -> None:
    """The parent knows of a pool process's death, and why, long before the sweeper would."""
    if isinstance(exception, TimeLimitExceeded):
        reason = f"The job was stopped after {TIME_LIMIT_HOURS} hours."
    elif isinstance(exception, WorkerLostError):
        reason = f"The job's process died, perhaps for lack of memory. {exception}"
    else:
        return
    close_old_connections()
    mine = Job.objects.filter(pk=args[0], worker=NAME)
    execution.record_failure(mine, reason)


def _attend() -> None:
    """Say that this worker is alive until it stops, and then give up its jobs."""
    while not _stopping.is_set():
        try:
            close_old_connections()
            presence.announce(NAME, QUEUE)
        except DatabaseError as error:
            logger.warning("The database does not answer: %s", error)
        _stopping.wait(presence.ANNOUNCE_SECONDS)
    close_old_connections()
    execution.hand_back(Job.objects.filter(worker=NAME))
    presence.leave(NAME)


_stopping = threading.Event()
_attendant = threading.Thread(target=_attend, name="presence", daemon=True)


@signals.worker_ready.connect
def start_attending(**kwargs: Any) -> None:
    _attendant.start()


@signals.worker_shutting_down.connect
def stop_at_once(**kwargs: Any) -> None:
    """Celery would wait for running jobs, perhaps for hours. Any of them is safe to start again."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "semaphore_tracker" not in str(process.cmdline()):  # it tidies up after us
                process.kill()
    _stopping.set()
    if _attendant.is_alive():
        _attendant.join(HAND_BACK_SECONDS)
    os._exit(0)
