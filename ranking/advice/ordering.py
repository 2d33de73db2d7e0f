"""One level's candidates in order for one dataset, by any method."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ranking.advice.forecast import Forecast
from ranking.rankers.auto.scenarios import RegretScenarios


@dataclass(frozen=True)
class RankedCandidate:
    name: str
    score: float
    expected_regret: float | None  # None if nothing compares it with the others


def place(
    forecast: Forecast,
    level: str,
    outlook: RegretScenarios,
    method: str,
    allowed: Iterable[str],
    family_of: Mapping[str, str],
    first: str | None,
) -> list[RankedCandidate]:
    """The `allowed` names, best first. Those of which the method knows nothing come last.

    Only `auto` orders by what was measured, and puts a winner `first`. The expected regret is
    `auto`'s under every method, since the others predict only an order.
    """
    wanted = np.isin(outlook.names, allowed := list(allowed))
    auto = forecast.model.auto(level)
    if method == "auto" or auto is None:
        families = [family_of.get(name, name) for name in outlook.names]
        order = outlook.order(wanted, families, outlook.columns.get(first or ""))
        scores = 1 - np.sort(outlook.expected_regrets[order])
    else:
        predicted = forecast.model.ranker(level, method).scores(forecast.features)
        trust = np.maximum(auto.trust(forecast.features), auto.caution.proven)
        [predicted] = -auto.caution.temper(-predicted, trust)
        order = [int(c) for c in np.argsort(-predicted, kind="stable") if wanted[c]]
        scores = predicted[order]

    def placed(name: str, score: float) -> RankedCandidate:
        column = outlook.columns.get(name)
        regret = None if column is None else round(float(outlook.expected_regrets[column]), 6)
        return RankedCandidate(name, round(float(score), 6), regret)

    found = {outlook.names[column]: score for column, score in zip(order, scores, strict=True)}
    lowest = min(scores, default=0)
    everyone = [placed(name, found.get(name, lowest)) for name in dict.fromkeys([*found, *allowed])]
    return moved_first(everyone, [first])


def moved_first(
    placed: list[RankedCandidate], names: Collection[str | None]
) -> list[RankedCandidate]:
    return moved_last(placed, lambda name: name not in names)


def moved_last(
    placed: list[RankedCandidate], moves: Callable[[str], bool]
) -> list[RankedCandidate]:
    """The scores stay with the places, so that they never rise down the list."""
    ordered = sorted(placed, key=lambda entry: moves(entry.name))
    return [replace(entry, score=slot.score) for entry, slot in zip(ordered, placed, strict=True)]
