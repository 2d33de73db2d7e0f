"""A booster with other settings, for a search that has time to tune those that did best."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ranking.catalogue.rich_entries import DEEP
from ranking.fitting.trial import Candidate

# By name: what it costs against the booster itself, and what it changes. Saved models name these.
_SETTINGS: dict[str, tuple[float, dict[str, Any]]] = {
    "slow": (2.5, {"learning_rate": 0.02, "rounds": 4000, "patience": 120}),
    "random": (1.5, {"num_leaves": 48, "extra_trees": True, "colsample_bynode": 1.0}),
    "shallow": (1.2, {"num_leaves": 5, "extra_trees": False, "rounds": 3000, "patience": 80}),
    "cautious": (1.2, {"min_child_samples": 50, "reg_lambda": 30.0, "colsample_bytree": 0.5}),
    "deep": (1.8, {**DEEP, "extra_trees": False, "reg_lambda": 0.3, "patience": 60}),
}


def variants_of(booster: Candidate) -> Iterator[Candidate]:
    """Their scores are not stored as results, since no entry of the catalogue has their names."""
    model = booster.recipe.model
    for seed, (name, (cost, settings)) in enumerate(_SETTINGS.items(), start=1):
        tuned = replace(model, keywords={**model.keywords, **settings, "random_state": seed})
        yield replace(
            booster,
            name=f"{booster.name} ({name})",
            advised_as=f"{booster.name} ({name})",
            recipe=replace(booster.recipe, model=tuned),
            params=None,
            seconds=cost * booster.seconds,
            variant_of=booster.name,
        )


def entry_name(member: str) -> str:
    """The catalogue's name for a member, which may be a variant."""
    name, _, setting = member.removesuffix(")").rpartition(" (")
    return name if setting in _SETTINGS else member
