"""How busy the evaluators are, for a long job that must share them with others."""

from autogrd_kb.jobs import presence
from autogrd_kb.jobs.broker import queue_of
from autogrd_kb.jobs.models import LONG_RUNNING, Job, JobKind, JobQuerySet, State


def _whole_jobs() -> JobQuerySet:
    return Job.objects.filter(kind__in=LONG_RUNNING, parent=None)


def spare_slots() -> int:
    """The processes that no whole job runs on or waits for. It is negative if some must wait."""
    wanted = _whole_jobs().filter(state=State.RUNNING).count() + _whole_jobs().due().count()
    return presence.slots(queue_of(JobKind.FIT)) - wanted


def is_a_job_kept_waiting() -> bool:
    return _whole_jobs().due().exists() and spare_slots() < 0
