"""A group as one reader sees it: its snapshots in time order, and the model in use."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Self

from django.db.models import Q
from django.http import Http404

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, DatasetQuerySet
from autogrd_kb.fits.models import FittedModel, FittedModelQuerySet
from autogrd_kb.groups.models import (
    Challenger,
    ChallengerMode,
    ChallengerPolicy,
    Promotion,
    SnapshotCheck,
)
from autogrd_kb.jobs.models import Job, JobKind, JobQuerySet


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    members: list[Dataset]  # those that the reader sees, oldest first
    visible: DatasetQuerySet  # every dataset that the reader sees
    reader_id: int | None = None

    @classmethod
    def named(cls, user: User | None, name: str) -> Self:
        visible = Dataset.objects.visible_to(user)
        members = _in_time_order(visible.in_group(name)) if name else []
        if not members:
            raise Http404("There is no such group.")
        # A team's group may happen to bear the name of a starter table.
        members = [each for each in members if not each.is_starter] or members
        return cls(members[-1].group_name, members, visible, user.pk if user else None)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """As it is seen by all who see `dataset`."""
        visible = Dataset.objects.seen_with(dataset)
        members = _in_time_order(visible.grouped_with(dataset))
        return cls(dataset.group_name, members, visible, dataset.owner_id)

    @classmethod
    def of_model(cls, user: User | None, fitted: FittedModel) -> Self:
        return cls.named(user, fitted.dataset.group_name) if user else cls.of(fitted.dataset)

    def locked(self) -> Self:
        """Changes to one group take turns. Returns it as it is when this one's turn has come."""
        first = Dataset.objects.filter(pk__in=[each.pk for each in self.snapshots]).order_by("pk")
        first.select_for_update(no_key=True).first()
        members = _in_time_order(self.visible.grouped_with(self.members[-1]))
        return type(self)(self.name, members, self.visible, self.reader_id)

    @cached_property
    def is_shared(self) -> bool:
        return any(each.is_shared for each in self.members)

    @cached_property
    def snapshots(self) -> list[Dataset]:
        """Those that its models may learn from: the shared ones, or else those of one owner."""
        if self.is_shared:
            return [each for each in self.members if each.is_shared]
        owners = [each.owner_id for each in self.members]
        owner = self.reader_id if self.reader_id in owners else next(reversed(owners), None)
        return [each for each in self.members if each.owner_id == owner]

    @property
    def models(self) -> FittedModelQuerySet:
        return FittedModel.objects.within(self.visible).filter(dataset__in=self.members)

    @property
    def eligible_models(self) -> FittedModelQuerySet:
        """Those that everyone who sees the group may see."""
        models = self.models.filter(dataset__in=self.snapshots)
        return models.within(Dataset.objects.shared()) if self.is_shared else models

    @cached_property
    def promotions(self) -> list[Promotion]:
        """Newest first. Those that came in with a dataset count only if the group has no others."""
        eligible = Q(model__in=self.eligible_models)
        if self.is_shared:  # its owner keeps a private group's model when a snapshot is shared
            eligible |= Q(in_private=True, model__in=self.models)
        found = Promotion.objects.filter(eligible).defer("model__code")
        found = found.select_related("author", "model__dataset", "model__metric")

        def rank(each: Promotion) -> tuple[bool, bool]:
            is_own = _was_made_here(each.created_at, each.model.dataset)
            return not (each.in_private and self.is_shared), is_own

        best = max(map(rank, found), default=None)
        return [each for each in found if rank(each) == best]

    @property
    def in_use(self) -> FittedModel | None:
        return self.promotions[0].model if self.promotions else None

    @property
    def previous(self) -> FittedModel | None:
        """What going back leads to. Going back twice leads further back, and not forward again."""
        path: list[FittedModel] = []
        for model in (each.model for each in reversed(self.promotions)):
            if path[-2:-1] == [model]:
                path.pop()
            elif path[-1:] != [model]:
                path.append(model)
        return path[-2] if len(path) > 1 else None

    @cached_property
    def withdrawn(self) -> FittedModel | None:
        """The model that was in use until a snapshot that it learned from went private."""
        last = Promotion.objects.filter(model__in=self.models, in_private=False).first()
        return last.model if last and last.model not in self.eligible_models else None

    @cached_property
    def track_record(self) -> list[SnapshotCheck]:
        """Oldest first."""
        checks = SnapshotCheck.objects.filter(snapshot__in=self.members, model__in=self.models)
        found = (
            checks.select_related("snapshot", "model__metric").defer("model__code").order_by("pk")
        )
        return sorted(found, key=lambda check: check.snapshot.time_order)

    @property
    def latest_check(self) -> SnapshotCheck | None:
        """Of the model in use, on a snapshot that had something new."""
        own = (c for c in self.track_record if self.in_use and c.model_id == self.in_use.pk)
        return next((c for c in reversed(list(own)) if c.rows or c.problem), None)

    @cached_property
    def challenger(self) -> Challenger | None:
        """The newest one of the model in use, unless it has had its turn."""
        against = Challenger.objects.filter(incumbent=self.in_use, model__in=self.eligible_models)
        newest = against.select_related("model__dataset").defer("model__code").order_by("pk").last()
        return None if newest and newest.model.promotions.exists() else newest

    @cached_property
    def challenger_mode(self) -> ChallengerMode:
        policies = ChallengerPolicy.objects.filter(snapshot__in=self.snapshots)
        found = list(policies.select_related("snapshot"))
        own = [each for each in found if _was_made_here(each.created_at, each.snapshot)] or found
        return ChallengerMode(own[0].mode) if own else ChallengerMode.OFF

    @property
    def jobs(self) -> JobQuerySet:
        """The unfinished ones that will change its track record or its challenger."""
        building = self.models.exclude(challenge=None).values("job")
        about = Q(kind__in=[JobKind.PROFILE, JobKind.WATCH]) | Q(pk__in=building)
        return Job.objects.unfinished().filter(about, dataset__in=self.members).order_by("pk")


def is_in_use(user: User | None, fitted: FittedModel) -> bool:
    return fitted.promotions.exists() and Group.of_model(user, fitted).in_use == fitted


def _in_time_order(datasets: DatasetQuerySet) -> list[Dataset]:
    return sorted(datasets.defer("columns", "layout"), key=attrgetter("time_order"))


def _was_made_here(moment: datetime, snapshot: Dataset) -> bool:
    """Whether a record was made in its snapshot's present group."""
    return snapshot.group_changed_at is None or snapshot.group_changed_at <= moment
