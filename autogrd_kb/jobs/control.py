"""A user's share of the workers: how much they may queue, and which jobs they may stop."""

from django.conf import settings
from django.core.exceptions import PermissionDenied

from autogrd_kb.accounts.models import User
from autogrd_kb.jobs import queue
from autogrd_kb.jobs.models import Job, JobKind
from ranking.vocabulary.errors import InputError


class QueueFull(InputError):
    pass


def require_room(user: User | None, jobs: int = 1) -> None:
    if user is None:
        return
    waiting = Job.objects.filter(owner=user).unfinished().exclude(kind=JobKind.WEBHOOK).count()
    if waiting + jobs > settings.MAX_QUEUED_JOBS:
        raise QueueFull(
            f"You have {waiting:,} unfinished jobs, and {jobs:,} more would pass the limit of "
            f"{settings.MAX_QUEUED_JOBS:,}. Wait for some to finish, or cancel them."
        )


def may_manage(user: User, job: Job) -> bool:
    return user.is_admin or (user.can_contribute and job.owner_id == user.pk)


def cancel_job(user: User, job: Job) -> Job:
    _require_manager(user, job)
    return queue.cancel(job)


def retry_job(user: User, job: Job) -> Job:
    _require_manager(user, job)
    require_room(user)
    return queue.retry(job)


def _require_manager(user: User, job: Job) -> None:
    if not may_manage(user, job):
        raise PermissionDenied("Only the person who started a job, or an admin, can do this.")
