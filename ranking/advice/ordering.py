"""One level's candidates in order for one dataset, by any method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ranking.advice.model import Model
from ranking.rankers.auto.belief import Belief
from ranking.rankers.features import Features


@dataclass(frozen=True)
class Placed:
    name: str
    score: float
    expected_regret: float


def place(
    model: Model,
    level: str,
    method: str,
    features: Features,
    comparisons: Sequence[Mapping[str, float]],
    allowed: Callable[[str], bool],
) -> list[Placed]:
    """The allowed candidates, best first.

    Only `auto` orders by the dataset's own `comparisons`, and ranks what only they know of. The
    expected regret is `auto`'s under every method, since the others predict only an order.
    """
    auto, known = model.auto(level), model.at(level).candidates if model.auto(level) else ()
    belief = auto.beliefs(features)[0] if auto else Belief(np.zeros(0), np.zeros((0, 0)))
    strangers = sorted({name for each in comparisons for name in each}.difference(known))
    names = [*known, *strangers]
    if not names:
        return []
    belief = _informed(belief.with_strangers(len(strangers)), names, comparisons)
    expected = belief.expected_regrets() if comparisons else belief.mean.clip(0, 1)
    wanted = np.array([allowed(name) for name in names])

    if method == "auto" or auto is None:
        # Variety is a hedge against being wrong, which measured results make needless.
        order = np.argsort(expected, kind="stable") if comparisons else belief.order(wanted)
        order = order[wanted[order]]
        scores = 1 - np.sort(expected[order])
    else:
        predicted = model.ranker(level, method).scores(features)[0]
        order = np.argsort(-predicted, kind="stable")
        order = order[wanted[order]]
        scores = predicted[order]
    return [
        Placed(names[column], round(float(score), 6), round(float(expected[column]), 6))
        for column, score in zip(order, scores, strict=True)
    ]


def _informed(
    belief: Belief, names: list[str], comparisons: Sequence[Mapping[str, float]]
) -> Belief:
    column = {name: number for number, name in enumerate(names)}
    for comparison in comparisons:
        measured = np.array([column[name] for name in comparison])
        belief = belief.given(measured, np.array(list(comparison.values())))
    return belief
