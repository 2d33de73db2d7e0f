"""The Celery application as a worker runs it. Each pool process imports this afresh."""

import fcntl
import logging
import os
import threading
import time
from typing import Any

import django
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

logger = logging.getLogger(__name__)

app.conf.update(
    imports=[__name__],
    # After a fork, XGBoost hangs and numba dies if the parent has used OpenMP.
    worker_pool_start_method="spawn",
    worker_proc_alive_timeout=600,  # covers compiling the kernels on a busy machine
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
    logging.captureWarnings(True)


@signals.worker_process_init.connect
def warm_up(**kwargs: Any) -> None:
    """Import the science and compile its kernels, so that the first job does not wait for that."""
    if QUEUE != "main":
        return
    from ranking import embedding, rules  # only pool processes need them

    load_handlers()
    with (settings.DATA_DIR / "kernels.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one process compiles, and the others read its cache
        embedding.warm_up()
        rules.warm_up()


@signals.worker_ready.connect
def start_announcing(**kwargs: Any) -> None:
    def keep_announcing() -> None:
        while True:
            try:
                close_old_connections()
                presence.announce(NAME, QUEUE)
            except DatabaseError as error:
                logger.warning("The database does not answer: %s", error)
            time.sleep(presence.ANNOUNCE_SECONDS)

    threading.Thread(target=keep_announcing, name="presence", daemon=True).start()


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


@signals.worker_shutdown.connect
def hand_back_jobs(**kwargs: Any) -> None:
    close_old_connections()
    execution.hand_back(Job.objects.filter(worker=NAME))
    presence.leave(NAME)
