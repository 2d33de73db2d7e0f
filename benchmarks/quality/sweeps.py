"""The order of the later picks, on Oboe's matrix of 219 configurations, with no profile."""

from ast import literal_eval
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.quality.sources import Sources, header, line, metric_named
from ranking.profiles.profile import Profile
from ranking.rankers.auto import AutoRanker
from ranking.rankers.auto.scenarios import RegretScenarios
from ranking.rankers.evidence import Evidence, gather
from ranking.rankers.holdout import group_folds
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.results.result import Result

PICKS = 6
FOLDS = 10
CHOICES = {  # how many are picked before the scores are looked at, each time
    "As advised": (6,),
    "Three, and three more from their scores": (3, 3),
    "Each from the scores before it": (1,) * 6,
}


def measure(sources: Sources) -> Iterator[str]:
    evidence = _evidence(pd.read_csv(sources.data / "sweeps" / "oboe-errors.csv.gz", index_col=0))
    found: dict[str, list[float]] = {title: [] for title in ("By expected regret", *CHOICES)}
    for held in group_folds(evidence, FOLDS):
        outlook = next(AutoRanker.fit(evidence[~held]).outlooks(evidence.features))
        advised = outlook.order(np.ones(len(outlook.names), bool), evidence.families)
        for regrets in evidence.regrets[held]:
            found["By expected regret"].append(
                regrets[outlook.expected_regrets.argsort()[:PICKS]].min()
            )
            for title, (first, *later) in CHOICES.items():
                found[title].append(_search(outlook, regrets, advised[:first], later))
    yield header("The first six picks", "Regret of their best, %")
    for title, own in found.items():
        yield line([title, f"{100 * np.mean(own):.2f} ± {200 * np.std(own) / len(own) ** 0.5:.2f}"])


def _search(
    outlook: RegretScenarios, regrets: np.ndarray, picks: list[int], batches: list[int]
) -> float:
    for count in batches:
        seen = 1 - (1 - regrets[picks]) / (1 - regrets[picks].min())  # the true best is unknown
        informed = outlook.given([{outlook.names[c]: r for c, r in zip(picks, seen, strict=True)}])
        for _ in range(count):
            picks = [*picks, int(informed.gains(picks).argmax())]
    return float(regrets[picks].min())


def _evidence(errors: pd.DataFrame) -> Evidence:
    metric = metric_named("balanced_accuracy")
    bare = Profile(metric.task, 1000, 10, 2)
    results = [
        Result(str(table), str(name), metric.name, 1 - error)
        for table, row in errors.iterrows()
        for name, error in row.items()
    ]
    datasets = [KnownDataset(str(table), str(table), "", bare) for table in errors.index]
    families = {name: literal_eval(name)["algorithm"] for name in errors.columns}
    return gather(Knowledge.of(datasets, results, families), metric)
