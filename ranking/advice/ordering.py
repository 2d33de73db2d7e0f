"""One level's candidates in order for one dataset, by any method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ranking.advice.model import Model
from ranking.rankers.auto.belief import Belief
from ranking.rankers.auto.outlook import Outlook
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
    auto = model.auto(level)
    outlook = auto.outlooks(features)[0] if auto else None
    names = with_strangers(model.at(level).candidates if auto else (), comparisons)
    if not names:
        return []
    wanted = np.array([allowed(name) for name in names])

    if outlook and not comparisons:
        expected, order = outlook.expected_regrets.clip(0, 1), outlook.order(wanted)
    else:  # variety is a hedge against being wrong, which measured results make needless
        belief = informed(outlook, names, comparisons)
        expected, order = belief.expected_regrets(), np.argsort(belief.mean, kind="stable")
        order = order[wanted[order]]

    if method == "auto" or auto is None:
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


def with_strangers(known: Sequence[str], comparisons: Sequence[Mapping[str, float]]) -> list[str]:
    return [*known, *sorted({name for each in comparisons for name in each}.difference(known))]


def informed(
    outlook: Outlook | None, names: Sequence[str], comparisons: Sequence[Mapping[str, float]]
) -> Belief:
    """The belief about `names`, which begin with the outlook's candidates, given the results."""
    belief = outlook.belief() if outlook else Belief(np.zeros(0), np.zeros((0, 0)))
    belief = belief.with_strangers(len(names) - len(belief.mean))
    column = {name: number for number, name in enumerate(names)}
    for comparison in comparisons:
        measured = np.array([column[name] for name in comparison])
        belief = belief.given(measured, np.array(list(comparison.values())))
    return belief
