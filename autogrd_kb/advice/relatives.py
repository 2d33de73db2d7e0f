"""A table's relatives: the other datasets of its group, and snapshots that nobody grouped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset, DatasetQuerySet, DatasetStatus, Origin
from autogrd_kb.evaluations.boards import read_boards
from autogrd_kb.evaluations.champions import BestResult, history_of, title_holder
from autogrd_kb.evaluations.models import Metric, StoredStanding
from ranking.advice.relatives import MAX_RELATIVES, Relative, is_close
from ranking.profiles.profile import Profile
from ranking.vocabulary.errors import InputError

LOOKALIKES_READ = 200  # the newest datasets of about the same shape


@dataclass(frozen=True)
class RelatedDataset:
    dataset: Dataset
    profile: Profile
    same_group: bool


def kin_of(
    profile: Profile,
    among: DatasetQuerySet,
    dataset: Dataset | None = None,
    metric: Metric | None = None,
) -> list[RelatedDataset]:
    """Those that have results, newest first. The models already speak for the starter pack."""
    standings = StoredStanding.objects.filter(dataset=OuterRef("pk"))
    scored = Exists(standings.filter(metric=metric) if metric else standings)
    others = among.filter(scored, task=profile.task.value, status=DatasetStatus.READY)
    others = others.exclude(origin=Origin.STARTER).exclude(pk=dataset.pk if dataset else 0)
    others = others.select_related("profile").defer("columns", "layout").order_by("-pk")
    grouped = list(others.filter(_same_group(dataset, among))[:MAX_RELATIVES]) if dataset else []
    slack = 2 + profile.features // 4
    shaped = others.exclude(pk__in=[each.pk for each in grouped]).filter(
        classes=profile.classes,
        features__range=(profile.features - slack, profile.features + slack),
    )
    found = []
    for other in [*grouped, *shaped[:LOOKALIKES_READ]]:
        with suppress(InputError):  # a damaged profile, which training names
            theirs = other.profile.value
            if other in grouped or (is_close(profile, theirs) and _like_named(dataset, other)):
                found.append(RelatedDataset(other, theirs, other in grouped))
    return sorted(found[:MAX_RELATIVES], key=lambda kin: -kin.dataset.pk)


def with_boards(kin: Sequence[RelatedDataset], metric: Metric) -> list[Relative]:
    ids = [each.dataset.pk for each in kin]
    tables = read_boards(StoredStanding.objects.filter(dataset__in=ids, metric=metric))
    return [
        Relative(each.dataset.name, each.profile, boards, each.same_group)
        for each in kin
        if (boards := tables.get((each.dataset.pk, metric)))
    ]


def relatives_of(dataset: Dataset, among: DatasetQuerySet) -> list[Dataset]:
    require_ready(dataset)
    return [each.dataset for each in kin_of(dataset.profile.value, among, dataset)]


def champion_of_relatives(
    user: User | None, dataset: Dataset, metric: str | None = None
) -> BestResult | None:
    relatives = relatives_of(dataset, Dataset.objects.visible_to(user))
    return title_holder(history_of([dataset, *relatives], metric))


def _like_named(one: Dataset | None, other: Dataset) -> bool:
    """Whether they share most of their columns' names, where both have told them."""
    ours, theirs = (
        {column["name"] for column in each.columns} if each else set() for each in (one, other)
    )
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _same_group(dataset: Dataset, among: DatasetQuerySet) -> Q:
    """Two files that are both called `train` are not a group, and another target is no relative."""
    members = Q(pk__in=among.grouped_with(dataset).values("pk"))
    if not dataset.group:
        members &= ~Q(group="")
    same_target = Q(target__in=["", dataset.target]) if dataset.target else Q()
    return members & same_target
