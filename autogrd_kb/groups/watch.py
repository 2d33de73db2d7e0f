"""When the workers look at a snapshot, and what a group asks of them.

A watch job does whatever is still to be done for its snapshot, so one too many does no harm.
"""

from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.models import Dataset, DatasetStatus
from autogrd_kb.datasets.signals import reading_failed, snapshot_moved, visibility_changed
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.fits.signals import deletion_requested
from autogrd_kb.groups.group import Group, is_in_use
from autogrd_kb.groups.models import Challenger, ChallengerMode, ChallengerPolicy
from autogrd_kb.jobs.execution import job_ended
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.queue import enqueue
from ranking.vocabulary.errors import InputError


@transaction.atomic
def set_challenger_mode(user: User | None, group: Group, mode: str) -> None:
    """It applies at once, if there is a snapshot that the model in use has not learned from."""
    require_contributor(user)
    if mode not in ChallengerMode.values:
        raise InputError(f"challengers is one of {', '.join(ChallengerMode.values)}, not {mode!r}.")
    group = group.locked()
    if mode == group.challenger_mode:
        return
    for snapshot in group.snapshots:
        keep_policy(snapshot, mode)
    newest = group.snapshots[-1]
    label = ChallengerMode(mode).label
    audit.record(user, Action.CHALLENGERS_SET, newest, label, dataset_id=newest.pk)
    if group.in_use and mode != ChallengerMode.OFF:
        queue_watch(newest)


def keep_policy(snapshot: Dataset, mode: str) -> None:
    policy = {"mode": mode, "created_at": timezone.now()}
    ChallengerPolicy.objects.update_or_create(snapshot=snapshot, defaults=policy)


def queue_watch(snapshot: Dataset) -> Job:
    return enqueue(JobKind.WATCH, dataset=snapshot, owner=snapshot.owner, key=str(snapshot.pk))


def is_later(snapshot: Dataset, fitted: FittedModel) -> bool:
    """Whether the server holds a snapshot of the model's target, from after the model's own."""
    own = fitted.dataset
    return (
        snapshot.has_file
        and snapshot.status in (DatasetStatus.READY, DatasetStatus.UNLABELLED)
        and snapshot.asks_the_same_as(own)
        and snapshot.time_order > own.time_order
        and not fitted.earlier_sources.filter(dataset=snapshot).exists()
    )


def needs_check(group: Group, snapshot: Dataset) -> bool:
    """A snapshot is checked once, by the model that is in use when it arrives."""
    is_checked = any(check.snapshot_id == snapshot.pk for check in group.track_record)
    return not is_checked and group.in_use is not None and is_later(snapshot, group.in_use)


@receiver([reading_failed, snapshot_moved, visibility_changed])
def snapshot_arrived(dataset: Dataset, **signal: Any) -> None:
    group = Group.of(dataset)
    has_undated = any(each.lacks_date for each in group.members)
    if group.in_use or (has_undated and len(group.members) > 1):
        queue_watch(dataset)


@receiver(job_ended)
def follow_job(job: Job, **signal: Any) -> None:
    if job.kind == JobKind.PROFILE and job.dataset:
        snapshot_arrived(Dataset.objects.get(pk=job.dataset.pk))
    elif job.kind == JobKind.FIT and job.dataset and Challenger.objects.filter(model__job=job):
        queue_watch(job.dataset)


@receiver(deletion_requested)
def protect_model_in_use(fitted: FittedModel, **signal: Any) -> None:
    if is_in_use(None, fitted):
        raise InputError(f"Model {fitted.pk} is in use. Promote another one, and then delete it.")
