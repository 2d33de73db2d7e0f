"""Change a stored dataset's details, profile it again, or delete it."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.datasets import groups, relatives, signals
from autogrd_kb.datasets.details import DETAILS, Details, set_tags
from autogrd_kb.datasets.files import require_file
from autogrd_kb.datasets.history import describe_changes
from autogrd_kb.datasets.models import Dataset, Visibility
from autogrd_kb.datasets.profiles import queue_profile
from autogrd_kb.datasets.revisions import note_change, retrain
from autogrd_kb.jobs.control import require_room
from autogrd_kb.jobs.models import Job
from ranking.vocabulary.errors import InputError


class OutOfDate(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The dataset has been changed since this form was opened, so nothing was saved. "
            "Open the form again, and repeat your change."
        )


@transaction.atomic
def edit_dataset(user: User | None, dataset: Dataset, stamp: str, **details: Any) -> Dataset:
    """Save a form that was drawn from details with this `Details.stamp`."""
    require_owner(user, dataset)
    lock(dataset)
    check_edit(dataset, stamp, details)
    return update_dataset(user, dataset, **details)


def check_edit(dataset: Dataset, stamp: str, details: dict[str, Any]) -> None:
    """A form with no stamp may be of any age, so it is trusted with anything but sharing."""
    changes = _changed_details(dataset, details)
    shares = changes.get("visibility") == Visibility.TEAM
    if changes and stamp != Details.of(dataset).stamp and (stamp or shares):
        raise OutOfDate


@transaction.atomic
def update_dataset(user: User | None, dataset: Dataset, **details: Any) -> Dataset:
    """Change these fields of `Details`, and no others."""
    require_owner(user, dataset)
    lock(dataset)
    if not (changes := _changed_details(dataset, details)):
        return dataset
    former = dataset.former_names.create(name=dataset.name) if "name" in changes else None
    _apply(user, dataset, changes)
    detail = describe_changes(dataset, changes, former)
    audit.record(user, Action.DATASET_CHANGED, dataset, *detail, dataset_id=dataset.pk)
    if "visibility" in changes:
        signals.visibility_changed.send(Dataset, dataset=dataset, user=user)
    if changes.keys() & {"group", "as_of"}:
        signals.snapshot_moved.send(Dataset, dataset=dataset)
    if "visibility" in changes and dataset.task:
        retrain(dataset.task)
    elif changes.keys() & {"name", "group", "as_of"}:
        note_change(dataset)
    return dataset


def _changed_details(dataset: Dataset, details: dict[str, Any]) -> dict[str, Any]:
    """Those of `details` that differ from the dataset's, cleaned. Refuses what cannot be set."""
    before = Details.of(dataset)
    after = replace(before, **details).cleaned()
    if after.group != before.group:
        after = replace(after, group=groups.usual_spelling(dataset, after.group))
    changes = {
        name: getattr(after, name)
        for name in DETAILS
        if name in details and getattr(after, name) != getattr(before, name)
    }
    if dataset.is_starter and changes.keys() & {"name", "visibility"}:
        raise InputError("A starter dataset keeps its name and visibility. It can be deleted.")
    return changes


def _apply(user: User | None, dataset: Dataset, changes: dict[str, Any]) -> None:
    """Save the changes, keeping the dataset with its relatives, and private names private."""
    sibling = relatives.sibling_of(user, dataset) if "group" in changes else None
    offered = (sibling.group_name, relatives.offered_group(user, dataset)) if sibling else ()
    joins = changes.get("group") in offered
    if sibling and joins:
        changes["group"] = sibling.group_name
    if "group" in changes:
        dataset.names_group = not dataset.group and changes["group"] == dataset.name
        dataset.group_changed_at = timezone.now()
    elif "name" in changes:
        groups.stay_in_group(dataset, changes["name"])
    for name in changes.keys() - {"tags"}:
        setattr(dataset, name, changes[name])
    if "tags" in changes:
        set_tags(dataset, changes["tags"])
    if moves := "visibility" in changes:
        dataset.visibility_changed_at = timezone.now()

    appears = dataset.is_shared and (joins or moves)  # in its group, for everyone to see
    betrays = appears and dataset.group and groups.is_private_name(user, dataset.group)
    dataset.save()
    if betrays:
        groups.lend_name(dataset, Dataset.objects.visible_to(user).in_group(dataset.group))
    elif moves and not dataset.is_shared:
        groups.take_name_back(dataset)
    dataset.refresh_from_db()


@transaction.atomic
def reprofile(user: User | None, dataset: Dataset) -> Job:
    """Compute the profile again. A ready dataset stays ready meanwhile."""
    require_owner(user, dataset)
    require_file(dataset)
    require_room(user)
    lock(dataset)
    return queue_profile(user, dataset)


@transaction.atomic
def delete_dataset(user: User | None, dataset: Dataset) -> None:
    """Remove a dataset with its file, results and jobs, and retrain without it."""
    require_owner(user, dataset)
    # A worker locks its job and then the dataset. The same order here rules out a deadlock.
    Job.objects.filter(dataset=dataset).delete()
    lock(dataset)
    detail = f"With {dataset.evaluations.count():,} results"
    audit.record(user, Action.DATASET_DELETED, dataset, detail, dataset_id=dataset.pk)
    dataset.delete()
    note_change(dataset)


def require_owner(user: User | None, dataset: Dataset) -> None:
    if not dataset.can_be_changed_by(user):
        raise PermissionDenied("Only a dataset's owner, or an admin, can change or delete it.")


def lock(dataset: Dataset) -> None:
    try:
        dataset.refresh_from_db(from_queryset=Dataset.objects.select_for_update())
    except Dataset.DoesNotExist:
        raise Http404("The dataset has just been deleted.") from None
