"""A job's life on a worker: claim it, run its handler, record the outcome."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.dispatch import Signal
from django.utils import timezone

from autogrd_kb.jobs.attempt import Attempt, AttemptPaused, AttemptSuperseded, RetryableError
from autogrd_kb.jobs.logs import working_on
from autogrd_kb.jobs.models import Job, JobQuerySet, State
from autogrd_kb.jobs.outages import describe_outage
from autogrd_kb.jobs.registry import handler_for
from ranking.vocabulary.errors import InputError

HEARTBEAT_SECONDS = 2
CRASHED = "The job met an unexpected error. An admin can read it on the Jobs page."
OUT_OF_MEMORY = "The worker ran out of memory. Give it more, or use a smaller table."

# Sent with `job`, in the transaction that makes it done or failed for good. Not for a part.
job_ended = Signal()

logger = logging.getLogger(__name__)


def claim(job_id: int, worker: str) -> Attempt | None:
    """Take the job if it is due. Of any number of racing workers, one UPDATE finds it so."""
    lease = uuid.uuid4()
    row = Job.objects.filter(pk=job_id)
    claimed = row.due().update(
        state=State.RUNNING,
        lease=lease,
        worker=worker,
        attempts=F("attempts") + 1,
        started_at=timezone.now(),
        heartbeat_at=Now(),
    )
    if not claimed:
        # If the message came before the job's turn, the job needs another.
        row.filter(state=State.QUEUED).update(sent_at=None)
    job = row.filter(lease=lease).first()
    return Attempt(job) if job else None


def execute(job_id: int, worker: str) -> Job | None:
    """Act on a message. One that is late, repeated or about a deleted job runs no job."""
    if (attempt := claim(job_id, worker)) is None:
        return None
    with working_on(attempt.job.request_id, job_id), _heartbeat(attempt):
        run(attempt)
    return attempt.job


def run(attempt: Attempt) -> None:
    job = attempt.job
    started = time.monotonic()
    logger.info("Job started.", extra={"kind": job.kind, "attempt": job.attempts})
    try:
        handler_for(job.kind).run(attempt)
    except AttemptPaused:
        logger.info("Job paused, to let another go first.")
        hand_back(attempt.row(), stage="waiting for its next turn")
        return
    except Exception as error:
        if isinstance(error, AttemptSuperseded) or attempt.should_stop():
            logger.info("Job stopped: it was cancelled, deleted or given to another worker.")
        elif isinstance(error, InputError):
            record_failure(attempt.row(), str(error), final=True)
        elif isinstance(error, RetryableError):
            record_failure(attempt.row(), str(error), least_pause=error.after_seconds)
        else:
            logger.exception("Job crashed.")
            _record_crash(attempt, error)
        return
    if _record_success(attempt):
        seconds = round(time.monotonic() - started, 3)
        logger.info("Job done.", extra={"kind": job.kind, "seconds": seconds})


@transaction.atomic
def _record_success(attempt: Attempt) -> bool:
    if not attempt.row().update(
        state=State.DONE,
        lease=None,
        stage="",
        progress=1,
        error="",
        exception="",
        finished_at=timezone.now(),
    ):
        return False
    attempt.job.refresh_from_db()
    _tell_of_end(attempt.job)
    return True


def _tell_of_end(job: Job) -> None:
    if job.parent_id is None:
        job_ended.send(Job, job=job)


@transaction.atomic
def record_failure(
    jobs: JobQuerySet,
    reason: str,
    *,
    final: bool = False,
    least_pause: float = 0,
    exception: str = "",
) -> None:
    """End the running attempts at these jobs: queue each again, or fail it if that was its last.

    All who can see a job read its `reason`, and only admins its `exception`.
    """
    for job in jobs.filter(state=State.RUNNING).select_for_update():
        handler = handler_for(job.kind)
        job.lease = job.sent_at = None
        job.error, job.exception, job.stage = reason, exception, ""
        if final or job.attempts > len(handler.pauses):
            job.state, job.finished_at = State.FAILED, timezone.now()
        else:
            job.state, job.progress = State.QUEUED, 0
            pause = max(handler.pauses[job.attempts - 1], least_pause)
            job.run_after = timezone.now() + timedelta(seconds=pause)
        job.save()
        with working_on(job.request_id, job.pk):
            logger.warning("Attempt failed: %s", reason, extra={"state": job.state})
        if job.state == State.FAILED:
            handler.on_failure(job, reason)
            _tell_of_end(job)


def hand_back(jobs: JobQuerySet, **changes: object) -> None:
    """Queue running jobs again, as when their worker is asked to stop. It costs no attempt."""
    jobs.filter(state=State.RUNNING).update(
        state=State.QUEUED, lease=None, sent_at=None, attempts=F("attempts") - 1, **changes
    )


def _record_crash(attempt: Attempt, error: Exception) -> None:
    if isinstance(error, MemoryError):
        record_failure(attempt.row(), OUT_OF_MEMORY)
    elif outage := describe_outage(error):
        record_failure(attempt.row(), outage.message)
    else:
        exception = f"{type(error).__name__}: {error}".replace("\0", "")[:1000]
        record_failure(attempt.row(), CRASHED, exception=exception)


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    finished = threading.Event()

    def keep_beating() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                attempt.beat()
            except AttemptSuperseded:
                break
            except DatabaseError as error:
                logger.warning("A heartbeat was missed: %s", error)
                connection.close()
        connection.close()

    threading.Thread(target=keep_beating, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
