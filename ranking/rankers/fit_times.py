"""A rough CPU time for one fit, from the times that results came with."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.profiles.profile import Profile
from ranking.rankers.features import best_gain
from ranking.rankers.knowledge import Knowledge

_SMALL = 500  # around this many rows, fixed overhead gives way to real work
_LARGE = 20_000
_USUAL_GAIN = 0.4
_USUAL_EXPONENTS = np.array([0.0, 1.0, 0.5, 0.3, 0.5, 0.3, 0.0])  # as in `_terms`
_PRIOR_PRECISION = np.diag([1e-6, *[3] * (len(_USUAL_EXPONENTS) - 1)])


@dataclass(frozen=True)
class FitTimes:
    """For each algorithm, a power law in the table's size and in what its columns expand to."""

    exponents: Mapping[str, tuple[float, ...]]  # a model stored earlier may have fewer

    @classmethod
    def fit(cls, knowledge: Knowledge) -> Self:
        shapes = {dataset.key: _terms(dataset.profile) for dataset in knowledge.datasets}
        timed: dict[str, dict[str, tuple[float, int | None]]] = defaultdict(dict)
        for (key, _), boards in sorted(knowledge.boards.items()):
            for standing in (each for protocol in sorted(boards) for each in boards[protocol]):
                if standing.fit_seconds and key in shapes:
                    timed[standing.algorithm][key] = (standing.fit_seconds, standing.rows)
        exponents = {}
        for algorithm, runs in timed.items():
            terms = np.array([_at(shapes[key], rows) for key, (_, rows) in runs.items()])
            excess = np.log([seconds for seconds, _ in runs.values()]) - terms @ _USUAL_EXPONENTS
            weighted = terms.T * np.exp(terms[:, 1]).clip(max=50)  # time matters on large tables
            change = np.linalg.solve(weighted @ terms + _PRIOR_PRECISION, weighted @ excess)
            exponents[algorithm] = tuple(map(float, _USUAL_EXPONENTS + change))
        return cls(exponents)

    def on(self, profile: Profile, rows: int | None = None) -> dict[str, float]:
        """Seconds for each algorithm that has been timed, on the whole table or on `rows` of it."""
        terms, found = _at(_terms(profile), rows), {}
        beyond = max(0, terms[1] - np.log1p(_LARGE / _SMALL))
        for algorithm, exponents in self.exponents.items():
            # On a large table no overhead is left, and time grows at least with the rows.
            log = np.dot(terms[: len(exponents)], exponents) + beyond * max(0, 1 - exponents[1])
            found[algorithm] = float(f"{np.exp(np.clip(log, -9, 20)):.2g}")
        return found


def _terms(profile: Profile) -> list[float]:
    """A constant, rows, features, classes, levels, text, and how much there is to learn.

    The last matters to whatever stops early, or grows a tree until its leaves are pure.
    """
    categorical, levels, text = (
        np.clip(profile.statistic(name) or 0, 0, most)
        for name, most in (("categorical_share", 1), ("most_levels", 30), ("text_share", 1))
    )
    share, gain = profile.features / (profile.features + 10), best_gain(profile)
    return [
        1.0,
        np.log1p(profile.rows / _SMALL),
        np.log1p(profile.features / 10),
        np.log(profile.classes) if profile.classes > 2 else 0.0,
        np.log1p(share * categorical * levels / 3),
        np.log1p(share * text * 16),
        0.0 if np.isnan(gain) else gain - _USUAL_GAIN,
    ]


def _at(terms: list[float], rows: int | None) -> list[float]:
    return [terms[0], np.log1p(rows / _SMALL), *terms[2:]] if rows else terms
