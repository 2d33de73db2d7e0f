"""A model, a pinned one above all, may know of what has since been deleted or made private."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm
from ranking.advice.advice import AdviceDetails


def shared_names() -> set[str]:
    return set(Algorithm.objects.shared().values_list("name", flat=True))


def with_current_neighbours(advice: AdviceDetails) -> tuple[AdviceDetails, dict[str, int]]:
    """Under the names that they now have, and their ids by key."""
    shared = Dataset.objects.teaching().with_keys(near.key for near in advice.similar)
    current = {dataset.key: dataset for dataset in shared.only("name", "origin")}
    similar = (replace(n, name=current[n.key].name) for n in advice.similar if n.key in current)
    return replace(advice, similar=tuple(similar)), {key: d.pk for key, d in current.items()}


def without_algorithms(
    advice: AdviceDetails, gone: Collection[str], top: int | None
) -> AdviceDetails:
    """`advice` must be uncut, so that `top` picks remain."""

    def kept(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in gone)

    def is_silent(text: str | None) -> bool:
        return not any(name in (text or "") for name in gone)

    picks = [pick for pick in advice.algorithms if pick.name not in gone]
    members = {pick.family: pick.name for pick in reversed(picks)}
    families = [replace(f, algorithm=members[f.name]) for f in advice.families if f.name in members]
    same_lead = picks[:1] == list(advice.algorithms[:1])
    return replace(
        advice,
        algorithms=tuple(picks[:top]),
        families=tuple(families[:top]),
        try_next=kept(advice.try_next),
        drivers=tuple(each for each in advice.drivers if same_lead and is_silent(each.text)),
        rules=tuple(replace(r, favours=kept(r.favours), over=kept(r.over)) for r in advice.rules),
        notes=tuple(filter(is_silent, advice.notes)),
        why_not_verified=advice.why_not_verified if is_silent(advice.why_not_verified) else None,
    )
