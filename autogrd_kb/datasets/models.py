import datetime
import re
import uuid
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from autogrd_kb.accounts.models import User
from ranking.profiles.codec import profile_from_json, profile_to_json
from ranking.profiles.profile import Profile
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

TASK_CHOICES = [(task.value, task.value.capitalize()) for task in Task]
TASKS = [task.value for task in Task]
NAME_LENGTH = 200
TAG_LENGTH = 50
SEARCH_WORDS = 10
DRAFT_FOLDER = "drafts"  # files here belong to no record, and are deleted when a day old
_KEY_MARK = "#"


class Visibility(models.TextChoices):
    TEAM = "team"
    PRIVATE = "private"


class Origin(models.TextChoices):
    UPLOAD = "upload", "Uploaded"
    PROFILE = "profile", "Profile only"
    CORPUS = "corpus", "Imported"
    STARTER = "starter", "Starter pack"


class DatasetStatus(models.TextChoices):
    PENDING = "pending"
    READY = "ready"
    FAILED = "failed"
    UNLABELLED = "unlabelled"  # a snapshot whose outcomes are not known yet


def visibility_filter(user: User | None, path: str = "") -> Q:
    """What `user` may see, as a condition on a dataset or, with "dataset__", on what it holds.

    Here and in every use case, no user means a command or a worker, which may do anything.
    """
    if user is None or user.is_admin:
        return Q()
    return Q(**{f"{path}visibility": Visibility.TEAM}) | Q(**{f"{path}owner": user})


def dataset_key(pk: int, name: str, origin: str) -> str:
    """What a model calls a dataset. The prebuilt models know the starter's by name."""
    return name if origin == Origin.STARTER else f"{_KEY_MARK}{pk}"


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def visible_to(self, user: User | None) -> "DatasetQuerySet":
        return self.filter(visibility_filter(user))

    def shared(self) -> "DatasetQuerySet":
        return self.filter(visibility=Visibility.TEAM)

    def seen_with(self, dataset: "Dataset") -> "DatasetQuerySet":
        """What all who now see `dataset` may see, and so what may bear on its advice."""
        shared = Q(visibility=Visibility.TEAM)
        return self.filter(shared if dataset.is_shared else shared | Q(owner=dataset.owner_id))

    def in_group(self, group: str) -> "DatasetQuerySet":
        """Those that have joined the group, and the one that it is named after.

        A dataset that merely has the same name stays out, and so does a starter table.
        """
        group = self.group_spelling(group)
        named = self.filter(Q(group=group) | Q(group="", name=group))
        teams = ~Q(origin=Origin.STARTER)
        named = named.filter(teams | ~models.Exists(named.filter(teams)))
        named_in_turn = named.annotate(since=Coalesce("group_changed_at", "created_at")).order_by(
            "pk"
        )
        columns = ("pk", "group", "schema_hash", "owner", "created_at", "since")
        rows = named_in_turn.values_list(*columns, named=True)
        return named.exclude(pk__in=_mere_namesakes(list(rows)))

    def grouped_with(self, dataset: "Dataset") -> "DatasetQuerySet":
        """The dataset's group, or itself alone if its name is that of someone else's group."""
        members = self.in_group(dataset.group_name)
        if dataset.group or members.filter(pk=dataset.pk).exists():
            return members
        return self.filter(pk=dataset.pk)

    def group_spelling(self, typed: str) -> str:
        """The name of the group that differs from `typed` only in letter case, or else `typed`."""
        alike = self.exclude(origin=Origin.STARTER).filter(
            Q(group__iexact=typed) | Q(group="", name__iexact=typed)
        )
        names = [group or name for group, name in alike.order_by("pk").values_list("group", "name")]
        return typed if typed in names or not names else names[0]

    def tagged(self, *tags: str) -> "DatasetQuerySet":
        """Those that have every one of these tags."""
        for tag in tags:
            self = self.filter(tags__name=tag.strip().lower())
        return self

    def search(self, text: str) -> "DatasetQuerySet":
        """Those that have each word of `text` in their name, group, notes or tags."""
        for word in text.split()[:SEARCH_WORDS]:
            self = self.filter(
                Q(name__icontains=word)
                | Q(group__icontains=word)
                | Q(notes__icontains=word)
                | Q(pk__in=Tag.objects.filter(name__icontains=word).values("dataset"))
            )
        return self

    def teaching(self) -> "DatasetQuerySet":
        """Those that shared models learn from."""
        return self.filter(visibility=Visibility.TEAM, status=DatasetStatus.READY)

    def still_as(self, dataset: "Dataset") -> "Dataset | None":
        """Lock a dataset, unless it has been corrected or deleted since `dataset` was fetched."""
        same = self.filter(pk=dataset.pk, reading=dataset.reading)
        return same.select_for_update(no_key=True).first()

    def with_keys(self, keys: Iterable[str]) -> "DatasetQuerySet":
        names = list(keys)
        ids = [key[1:] for key in names if key.startswith(_KEY_MARK)]
        return self.filter(Q(pk__in=ids) | Q(origin=Origin.STARTER, name__in=names))


def _mere_namesakes(rows: list[Any]) -> list[int]:
    """Of the datasets that bear a group's name, oldest first: those with no other tie to it.

    The group is named after one that was there first, or is a member's owner's. Any other needs a
    member's columns, or to be that one's table added again by its owner.
    """
    members, namesakes = [r for r in rows if r.group], [r for r in rows if not r.group]
    columns = {member.schema_hash for member in members} - {""}
    owners = {member.owner for member in members}
    founded = min((member.since for member in members), default=None)
    candidates = [
        r for r in namesakes if not founded or r.created_at < founded or r.owner in owners
    ]
    first = min(candidates, key=lambda row: row.schema_hash not in columns, default=None)

    def belongs(row: Any) -> bool:
        again = first and (row.owner, row.schema_hash) == (first.owner, first.schema_hash)
        return row == first or row.schema_hash in columns or bool(again and row.schema_hash)

    return [row.pk for row in namesakes if not belongs(row)]


def _stored_name(dataset: "Dataset", file_name: str) -> str:
    # The user's own name for the file is never part of a path.
    return f"datasets/{uuid.uuid4().hex}"


class Dataset(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, db_index=True)
    task = models.CharField(max_length=16, choices=TASK_CHOICES, blank=True)
    target = models.TextField(blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="datasets")
    visibility = models.CharField(max_length=8, choices=Visibility, default=Visibility.TEAM)
    visibility_changed_at = models.DateTimeField(null=True, blank=True)
    group = models.CharField(
        max_length=NAME_LENGTH,
        blank=True,
        help_text="Relatives, such as monthly snapshots, share one and count as one dataset.",
    )
    group_changed_at = models.DateTimeField(null=True, blank=True)
    names_group = models.BooleanField(
        default=False, help_text="Its group bears its name, or one that it had before."
    )
    as_of = models.DateField(
        null=True, blank=True, help_text="Its place among its group's snapshots, if someone set it."
    )
    date_found = models.DateField(
        null=True, blank=True, help_text="That of its latest row, or else of its upload."
    )
    origin = models.CharField(max_length=8, choices=Origin, default=Origin.UPLOAD)
    source = models.TextField(blank=True, help_text="Where the table comes from.")
    notes = models.TextField(blank=True)
    status = models.CharField(max_length=16, choices=DatasetStatus, default=DatasetStatus.PENDING)
    error = models.TextField(blank=True)

    file = models.FileField(upload_to=_stored_name, blank=True)
    file_name = models.CharField(max_length=255, blank=True)
    file_size = models.BigIntegerField(null=True, blank=True)
    file_hash = models.CharField(max_length=64, blank=True, help_text="Of the bytes as sent.")
    options = models.JSONField(default=dict, blank=True, help_text="How the user said to read it.")
    reading = models.PositiveIntegerField(
        default=1, help_text="Rises with each correction, so that work on an older one is dropped."
    )

    rows = models.BigIntegerField(null=True, blank=True)
    features = models.PositiveIntegerField(null=True, blank=True)
    classes = models.PositiveIntegerField(null=True, blank=True)
    columns = models.JSONField(default=list, blank=True)
    layout = models.JSONField(default=dict, blank=True)
    warnings = models.JSONField(default=list, blank=True)
    content_hash = models.CharField(max_length=128, blank=True, db_index=True)
    schema_hash = models.CharField(max_length=128, blank=True, db_index=True)

    created_at = models.DateTimeField(default=timezone.now)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="starter_name_unique", fields=["name"], condition=Q(origin=Origin.STARTER)
            ),
            models.CheckConstraint(name="dataset_named", condition=~Q(name="")),
            models.CheckConstraint(
                name="dataset_visibility_known", condition=Q(visibility__in=Visibility.values)
            ),
            models.CheckConstraint(
                name="dataset_status_known", condition=Q(status__in=DatasetStatus.values)
            ),
            models.CheckConstraint(
                name="ready_dataset_has_task",
                condition=Q(task__in=TASKS) | Q(task="") & ~Q(status=DatasetStatus.READY),
            ),
            models.CheckConstraint(
                name="failed_dataset_has_reason",
                condition=~Q(status=DatasetStatus.FAILED, error=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        return dataset_key(self.pk, self.name, self.origin)

    @property
    def group_name(self) -> str:
        """A dataset with no group may belong to the one that bears its name: see `in_group`."""
        return self.group or self.name

    @property
    def date(self) -> datetime.date:
        return self.as_of or self.date_found or timezone.localdate(self.created_at)

    @property
    def time_order(self) -> tuple[datetime.date, int]:
        """Of two snapshots with one date, the later upload is the newer, as a correction is."""
        return self.date, self.pk

    @property
    def lacks_date(self) -> bool:
        """Whether it was read by a release that did not look for one."""
        return self.is_ready and self.has_file and not (self.as_of or self.date_found)

    @property
    def tag_names(self) -> tuple[str, ...]:
        return tuple(sorted(tag.name for tag in self.tags.all()))

    @property
    def is_ready(self) -> bool:
        return self.status == DatasetStatus.READY

    @property
    def is_unlabelled(self) -> bool:
        return self.status == DatasetStatus.UNLABELLED

    @property
    def has_file(self) -> bool:
        return bool(self.file)

    @property
    def is_shared(self) -> bool:
        return self.visibility == Visibility.TEAM

    @property
    def inherits_privacy(self) -> bool:
        """Whether it is private only because an earlier dataset of its table was made so."""
        since = self.visibility_changed_at
        return not self.is_shared and since is not None and since < self.created_at

    @property
    def is_starter(self) -> bool:
        return self.origin == Origin.STARTER

    def has_target(self, name: str) -> bool:
        """Each export has its own letter case and spacing."""
        ours, theirs = (re.sub(r"[\s_]", "", each.casefold()) for each in (self.target, name))
        return ours == theirs

    def asks_the_same_as(self, other: "Dataset") -> bool:
        return self.task == other.task and self.has_target(other.target)

    def can_be_changed_by(self, user: User | None) -> bool:
        return user is None or user.is_admin or (user.can_contribute and self.owner_id == user.pk)

    def describe_with(self, profile: Profile) -> None:
        self.task, self.rows = profile.task.value, profile.rows
        self.features, self.classes = profile.features, profile.classes
        self.status, self.error = DatasetStatus.READY, ""


class Tag(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=TAG_LENGTH, db_index=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(name="tag_once", fields=["dataset", "name"])]

    def __str__(self) -> str:
        return self.name


class FormerNameQuerySet(models.QuerySet["FormerName"]):
    def visible_to(self, user: User | None) -> "FormerNameQuerySet":
        """Its owner may have renamed a dataset so as not to show what it was called."""
        return self.all() if user is None or user.is_admin else self.filter(dataset__owner=user)


class FormerName(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="former_names")
    name = models.CharField(max_length=NAME_LENGTH)

    objects = FormerNameQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class DatasetProfile(models.Model):
    """The numbers that stand for a dataset: no cell value, column name or label."""

    dataset = models.OneToOneField(
        Dataset, models.CASCADE, primary_key=True, related_name="profile"
    )
    data = models.JSONField()
    # A packed copy: the map and the search for similar datasets read thousands at once.
    embedding = models.BinaryField(null=True)
    embedding_version = models.PositiveIntegerField(null=True, blank=True)
    computed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "profile"

    def __str__(self) -> str:
        return f"Profile of dataset {self.pk}"

    @classmethod
    def of(cls, dataset: Dataset, profile: Profile) -> "DatasetProfile":
        """An unsaved record. Saving it replaces the dataset's profile."""
        stored = cls(dataset=dataset, data=profile_to_json(profile))
        if profile.embedding:
            stored.embedding = np.array(profile.embedding.values, "<f4").tobytes()
            stored.embedding_version = profile.embedding.version
        return stored

    @staticmethod
    def unpack(embeddings: Iterable[Any]) -> np.ndarray:
        """Values of the `embedding` column, as the rows of a matrix."""
        return np.array([np.frombuffer(packed, "<f4") for packed in embeddings], float)

    @property
    def value(self) -> Profile:
        return profile_from_json(self.data)

    def holds(self, profile: Profile) -> bool:
        try:
            return self.value == profile
        except InputError:  # it is damaged
            return False


class Revision(models.Model):
    """Counts the changes to one task's datasets and results, and so puts models in order."""

    task = models.CharField(max_length=16, choices=TASK_CHOICES, primary_key=True)
    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.task} at revision {self.number}"
