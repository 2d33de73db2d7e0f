"""Ask for work, withdraw it, or ask again."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from autogrd_kb.jobs import broker
from autogrd_kb.jobs.logs import request_id
from autogrd_kb.jobs.models import Job, JobKind, State
from autogrd_kb.jobs.registry import handler_for
from ranking.vocabulary.errors import InputError

# A steady stream of requests postpones a debounced job by at most this many times its delay.
LONGEST_POSTPONEMENT = 10


@transaction.atomic
def enqueue(
    kind: JobKind | str,
    *,
    dataset: Any = None,
    owner: Any = None,
    payload: dict[str, Any] | None = None,
    key: str = "",
    delay: float = 0,
    parent: Job | None = None,
) -> Job:
    """Queue a job as part of the caller's transaction, and tell the workers once it commits.

    A job of the same kind and `key` that has not started is returned instead, postponed until
    `delay` seconds from now. Either way, the job sees what the caller's transaction wrote.
    """
    wait = timedelta(seconds=delay)
    while True:
        if key and (waiting := _join_waiting(kind, key, wait)):
            return waiting
        job = Job(
            kind=kind,
            dataset=dataset,
            owner=owner,
            payload=payload or {},
            key=key,
            parent=parent,
            run_after=timezone.now() + wait,
            request_id=request_id.get(),
        )
        try:
            with transaction.atomic():
                job.save()
        except IntegrityError as error:
            if "job_one_waiting_per_key" in str(error):
                continue  # another transaction got there first: join its job
            raise
        if not delay:  # the sweeper sends the others when they fall due
            transaction.on_commit(partial(broker.send, job), robust=True)
        return job


def _join_waiting(kind: str, key: str, wait: timedelta) -> Job | None:
    # The lock keeps workers from claiming the job before the caller's changes are committed.
    job = (
        Job.objects.select_for_update()
        .filter(kind=kind, key=key, state=State.QUEUED, started_at=None)
        .first()
    )
    if job and not job.sent_at:
        job.run_after = min(timezone.now() + wait, job.created_at + wait * LONGEST_POSTPONEMENT)
        job.save(update_fields=["run_after"])
    return job


@transaction.atomic
def cancel(job: Job) -> Job:
    """Stop a job, unless it has finished. What it has written stays, and it writes no more."""
    stopped = (
        Job.objects.unfinished()
        .filter(pk=job.pk)
        .update(state=State.CANCELLED, lease=None, stage="", finished_at=timezone.now())
    )
    job.refresh_from_db()
    if stopped:
        handler_for(job.kind).on_failure(job, "The job was cancelled.")
    return job


@transaction.atomic
def retry(job: Job) -> Job:
    """Queue a failed or cancelled job's work as a new job."""
    if job.state not in (State.FAILED, State.CANCELLED):
        raise InputError(f"Only a failed or cancelled job can be retried; this one is {job.state}.")
    handler_for(job.kind).on_retry(job)
    return enqueue(job.kind, dataset=job.dataset, owner=job.owner, payload=job.payload, key=job.key)
