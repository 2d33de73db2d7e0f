"""What a handler is given: its job, and the only safe way to write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models.functions import Now

from autogrd_kb.jobs.models import Job, JobQuerySet


class AttemptSuperseded(Exception):
    """The job was cancelled, deleted or given to another worker. Handlers let this pass."""


class AttemptPaused(Exception):
    """The handler has saved its progress, and sends its job to the back of the queue."""


class RetryableError(Exception):
    """The attempt failed for a reason outside the code, which the message gives."""

    def __init__(self, reason: str, *, after_seconds: float = 0) -> None:
        super().__init__(reason)
        self.after_seconds = after_seconds  # the shortest pause before the next attempt


class Attempt:
    """One worker's go at one job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._lease = job.lease
        self._lost = threading.Event()

    def row(self) -> JobQuerySet:
        """The job's row for as long as this attempt holds it, and nothing after that."""
        return Job.objects.filter(pk=self.job.pk, lease=self._lease)

    def should_stop(self) -> bool:
        """Whether the work is no longer wanted, as of the last heartbeat. Costs no query."""
        return self._lost.is_set()

    def beat(self, **changes: object) -> None:
        """Show that the attempt is alive. The database's clock is the one all machines share."""
        if not self.row().update(heartbeat_at=Now(), **changes):
            self._lost.set()
            raise AttemptSuperseded

    def report(self, stage: str, progress: float) -> None:
        """Tell users what is being done, and what share of the job is finished."""
        self.beat(stage=stage[:200], progress=min(max(progress, 0.0), 1.0))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that is entered only if this attempt still holds the job.

        The heartbeat locks the job's row, so nobody takes the job away before the commit.
        """
        with transaction.atomic():
            self.beat()
            yield
