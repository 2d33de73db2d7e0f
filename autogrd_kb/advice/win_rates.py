"""How algorithms, or families, have fared against each other in one metric.

The figures come from the comparisons that the served model learned from, and weigh them as it
does: a group of related datasets counts once.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from autogrd_kb.advice.loaded_models import served_model
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.datasets.models import Dataset, dataset_key
from autogrd_kb.datasets.revisions import current_revision
from autogrd_kb.evaluations.models import Metric
from ranking.advice.model import RankingModel
from ranking.profiles.profile import Profile

TIE = 1e-12
FEW_DATASETS = 5  # a record shorter than this is listed after the others
# By title: a column of the statistics, and the least value of each band.
_SEGMENTS = {
    "Rows": (0, {"under 300": 0, "300 to 1,999": 300, "2,000 or more": 2000}),
    "Features": (1, {"under 10": 0, "10 to 49": 10, "50 or more": 50}),
    "Classes": (2, {"two": 2, "three or more": 3}),
}


@dataclass(frozen=True)
class AlgorithmRecord:
    name: str
    family: str
    datasets: int
    win_share: float  # ties for first place count as wins
    regret: float
    fit_seconds: float | None  # on the typical table; of a family, for all its members


@dataclass(frozen=True)
class HeadToHead:
    rival: str
    family: str
    win_rate: float  # a tie counts half
    comparisons: int


@dataclass(frozen=True)
class Win:
    dataset_id: int
    dataset: str
    rows: int
    features: int
    runner_up: str
    margin: float  # the runner-up's regret


@dataclass(frozen=True)
class Segment:
    trait: str
    band: str
    datasets: int
    win_share: float
    regret: float


class WinRates:
    def __init__(self, stored: TrainedModel, model: RankingModel, level: str) -> None:
        self.stored, self.level, self._model = stored, level, model
        # A model, a pinned one above all, may know datasets since deleted or made private.
        shared = Dataset.objects.teaching().filter(task=stored.metric.task)
        self._datasets = {
            dataset_key(pk, name, origin): (pk, name)
            for pk, name, origin in shared.values_list("pk", "name", "origin")
        }
        evidence = model.at(level)
        self._evidence = evidence[np.array([key in self._datasets for key in evidence.keys], bool)]
        self._columns = {name: column for column, name in enumerate(evidence.candidates)}
        self.datasets = self._evidence.dataset_count

    @cached_property
    def typical_table(self) -> Profile:
        shape = np.median(self._evidence.features.statistics[:, :3], axis=0)
        rows, features, classes = (int(float(f"{size:.2g}")) for size in np.nan_to_num(shape))
        return Profile(self._evidence.task, rows, features, classes)

    @cached_property
    def contenders(self) -> dict[str, AlgorithmRecord]:
        """By name, the smallest mean regret first."""
        evidence = self._evidence
        found = [
            AlgorithmRecord(
                name,
                evidence.families[column],
                *self._record(column, evidence.seen[:, column]),
                self._fit_seconds(name),
            )
            for name, column in self._columns.items()
            if evidence.seen[:, column].any()
        ]
        found.sort(key=lambda each: (each.datasets < FEW_DATASETS, each.regret, each.name))
        return {each.name: each for each in found}

    def duels(self, name: str) -> list[HeadToHead]:
        """Against every rival that it has met, in the order of `contenders`."""
        rates, counts = (table[self._columns[name]] for table in self._head_to_head)
        return [
            HeadToHead(rival.name, rival.family, float(rates[column]), int(counts[column]))
            for rival in self.contenders.values()
            if rival.name != name and counts[column := self._columns[rival.name]]
        ]

    @cached_property
    def bands(self) -> dict[str, list[Segment]]:
        """Each contender's record on tables of different sizes."""
        evidence = self._evidence
        found: dict[str, list[Segment]] = {name: [] for name in self.contenders}
        for trait, (statistic, starts) in _SEGMENTS.items():
            places = np.digitize(evidence.features.statistics[:, statistic], list(starts.values()))
            for place, band in enumerate(starts, start=1):
                for name, bands in found.items():
                    column = self._columns[name]
                    if (rows := (places == place) & evidence.seen[:, column]).any():
                        bands.append(Segment(trait, band, *self._record(column, rows)))
        return found

    @cached_property
    def wins(self) -> dict[str, list[Win]]:
        """Each contender's first places, the clearest first."""
        evidence = self._evidence
        found: dict[str, list[Win]] = {name: [] for name in self.contenders}
        order = np.argsort(evidence.regrets, axis=1, kind="stable")  # not run sorts last
        for row, column in np.argwhere(evidence.regrets <= TIE):
            rival = order[row, int(order[row, 0] == column)]
            rows, features = map(int, evidence.features.statistics[row, :2])
            runner_up = evidence.candidates[rival], float(evidence.regrets[row, rival])
            found[evidence.candidates[column]].append(
                Win(*self._datasets[evidence.keys[row]], rows, features, *runner_up)
            )
        return {name: sorted(wins, key=lambda win: -win.margin) for name, wins in found.items()}

    def winners(self) -> dict[int, AlgorithmRecord]:
        """By dataset id. Of several protocols, the one with the most algorithms decides."""
        evidence = self._evidence
        winners = {}
        for row in np.argsort(evidence.seen.sum(axis=1), kind="stable"):
            name = evidence.candidates[np.nanargmax(evidence.scores[row])]
            winners[self._datasets[evidence.keys[row]][0]] = self.contenders[name]
        return winners

    @cached_property
    def _head_to_head(self) -> tuple[np.ndarray, np.ndarray]:
        evidence = self._evidence
        seen, scores = evidence.seen.astype(float), evidence.scores
        points = np.array(
            [
                evidence.weights @ ((own > scores) + (own == scores) / 2)
                for own in scores.T[..., None]
            ]
        )
        met = (seen.T * evidence.weights) @ seen
        return points / np.maximum(met, TIE), seen.T @ seen

    def _record(self, column: int, rows: np.ndarray) -> tuple[int, float, float]:
        """The number of datasets, the share of wins and the mean regret on the masked rows."""
        evidence = self._evidence
        regrets, weights = evidence.regrets[rows, column], evidence.weights[rows]
        return (
            len(np.unique(evidence.keys[rows])),
            float(np.average(regrets <= TIE, weights=weights)),
            float(np.average(regrets, weights=weights)),
        )

    def _fit_seconds(self, name: str) -> float | None:
        members = [name]
        if self.level == "family":
            known = self._model.evidence
            families = zip(known.candidates, known.families, strict=True)
            members = [member for member, family in families if family == name]
        return sum(self._typical_seconds.get(member) or 0 for member in members) or None

    @cached_property
    def _typical_seconds(self) -> Mapping[str, float]:
        return self._model.fit_times.on(self.typical_table)


def win_rates(metric: Metric, level: str) -> WinRates | None:
    """None while no shared dataset has two results to compare."""
    served = served_model(metric)
    if served is None or not served[1].datasets:
        return None
    rates = _win_rates(*served, level, current_revision(metric.task))
    return rates if rates.datasets else None


@lru_cache(maxsize=12)
def _win_rates(stored: TrainedModel, model: RankingModel, level: str, revision: int) -> WinRates:
    """`revision` is only part of the cache's key."""
    return WinRates(stored, model, level)
