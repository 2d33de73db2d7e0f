"""Add a dataset, from a file or from a profile computed elsewhere."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import Q

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets import files, tables
from autogrd_kb.datasets.changes import update_dataset
from autogrd_kb.datasets.details import Details, default_name, set_tags
from autogrd_kb.datasets.groups import usual_spelling
from autogrd_kb.datasets.models import (
    Dataset,
    DatasetProfile,
    DatasetStatus,
    FormerName,
    Origin,
    Visibility,
)
from autogrd_kb.datasets.profiles import queue_profile
from autogrd_kb.datasets.relatives import join_duplicate
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.datasets.unlabelled import read_unlabelled
from autogrd_kb.jobs.control import require_room
from ranking.profiles.profile import Profile
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits


@dataclass(frozen=True)
class AddedDataset:
    dataset: Dataset
    created: bool  # false if its owner had added just this before
    kept_private: bool = False  # it was to be shared, but its owner had made that table private


def add_table(
    user: User | None,
    file: File,
    options: ReadOptions,
    details: Details,
    origin: str = Origin.UPLOAD,
) -> AddedDataset:
    """Store a table and queue its profile.

    The same again adds no dataset. It adds the details, mends a damaged file and retries a failure.
    """
    require_contributor(user)
    if not file.size:
        raise InputError("The file is empty. Send a table with a header and some rows.")
    Limits.from_environment().check_bytes(file.size)
    if not options.target:
        raise InputError("Name the target: the column to predict.")
    file_name = PurePosixPath(file.name or "table").name[-255:]
    details = replace(details, name=details.name.strip() or default_name(file_name)).cleaned()
    draft = Dataset(**details.columns, owner=user, origin=origin, file_name=file_name)
    draft.file_size, draft.file_hash = file.size, files.hash_of(file)
    tables.note_options(draft, options)
    # A corpus is left to the workers, unless only reading can tell the task.
    if not (origin == Origin.CORPUS and options.task) and files.is_quick(file):
        _read_at_once(draft, file, options)
    for copy in Dataset.objects.visible_to(user).filter(file_hash=draft.file_hash):
        if copy.can_be_changed_by(user):
            files.mend(copy, file)
    if earlier := _added_before(draft):
        if earlier.status == DatasetStatus.FAILED:
            require_room(user)
            queue_profile(user, earlier)
            earlier.refresh_from_db()
        return _add_again(earlier, details)

    require_room(user)
    draft.file.save(file_name, file, save=False)  # slow, so outside the transaction
    try:
        with transaction.atomic():
            added = _insert(draft, details)
            if added.created:
                queue_profile(user, draft)
    except BaseException:
        draft.file.delete(save=False)
        raise
    if not added.created:
        draft.file.delete(save=False)
    return added


def _read_at_once(draft: Dataset, file: File, options: ReadOptions) -> None:
    try:
        tables.note_table(draft, tables.read_file(file, draft.file_name, options))
    except InputError:
        with files.local_copy(file) as path:
            if read_unlabelled(draft, path) is None:
                raise


@transaction.atomic
def add_profile(
    user: User | None,
    profile: Profile,
    details: Details,
    *,
    target: str = "",
    content_hash: str = "",
    schema_hash: str = "",
) -> AddedDataset:
    """Add a dataset whose table stays with its owner. The hashes let relatives be recognised."""
    require_contributor(user)
    shape = f"{profile.rows:,} × {profile.features:,} table"
    details = replace(details, name=details.name.strip() or shape).cleaned()
    draft = Dataset(**details.columns, owner=user, origin=Origin.PROFILE, target=target)
    draft.content_hash, draft.schema_hash = content_hash, schema_hash
    draft.describe_with(profile)
    added = _insert(draft, details, profile)
    if added.created:
        DatasetProfile.of(draft, profile).save()
        note_change(draft)
    return added


def _insert(draft: Dataset, details: Details, profile: Profile | None = None) -> AddedDataset:
    if draft.owner:  # A client's retry can overtake its first try. The later must find the earlier.
        User.objects.select_for_update(no_key=True).get(pk=draft.owner.pk)
    if earlier := _added_before(draft, profile):
        return _add_again(earlier, details)
    if draft.is_shared and (hidden := _made_private(draft, profile)):
        draft.visibility = Visibility.PRIVATE
        draft.visibility_changed_at = hidden[0].visibility_changed_at
    draft.group = usual_spelling(draft, draft.group)
    join_duplicate(draft)
    draft.save()
    set_tags(draft, details.tags)
    origin = draft.get_origin_display()
    audit.record(draft.owner, Action.DATASET_ADDED, draft, origin, dataset_id=draft.pk)
    return AddedDataset(draft, True, kept_private=draft.visibility != details.visibility)


def _add_again(earlier: Dataset, details: Details) -> AddedDataset:
    """Take the details that came this time, and keep the earlier tags and notes."""
    typed: dict[str, Any] = {"source": details.source} if details.source else {}
    if details.as_of:
        typed["as_of"] = details.as_of
    if details.tags:
        typed["tags"] = [*earlier.tag_names, *details.tags]
    if details.notes not in earlier.notes:
        typed["notes"] = f"{earlier.notes}\n\n{details.notes}"
    if typed:
        update_dataset(earlier.owner, earlier, **typed)
    return AddedDataset(earlier, False, kept_private=earlier.visibility != details.visibility)


def _added_before(draft: Dataset, profile: Profile | None = None) -> Dataset | None:
    """The dataset that this very request made, the last time that it was sent."""
    namesakes = Dataset.objects.filter(
        Q(group__iexact=draft.group) if draft.group else Q(),
        owner=draft.owner,
        name=draft.name,
        visibility=draft.visibility,
        file_hash=draft.file_hash,
    )
    for earlier in [*namesakes, *_made_private(draft, profile)]:
        if _same_content(earlier, draft, profile) and earlier.options == draft.options:
            return earlier
    return None


def _made_private(draft: Dataset, profile: Profile | None) -> list[Dataset]:
    """The owner's datasets of this table that once had this name, and have been made private.

    A notebook that is run again still asks for what it asked then, and must not share them anew.
    """
    hidden = Dataset.objects.filter(
        Q(name=draft.name) | Q(pk__in=FormerName.objects.filter(name=draft.name).values("dataset")),
        owner=draft.owner,
        visibility=Visibility.PRIVATE,
        visibility_changed_at__isnull=False,
    )
    return [
        earlier
        for earlier in hidden
        if _same_content(earlier, draft, profile) or _same_columns(earlier, draft)
    ]


def _same_content(earlier: Dataset, draft: Dataset, profile: Profile | None) -> bool:
    if profile:
        return earlier.origin == Origin.PROFILE and earlier.profile.holds(profile)
    return earlier.file_hash == draft.file_hash


def _same_columns(earlier: Dataset, draft: Dataset) -> bool:
    """The notebook may fetch fresher rows each time. A large file's columns are not yet known."""
    if draft.schema_hash:
        return earlier.schema_hash == draft.schema_hash
    return bool(draft.file_name) and (earlier.file_name, earlier.target) == (
        draft.file_name,
        draft.target,
    )
