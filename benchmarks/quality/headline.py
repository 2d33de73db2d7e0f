"""The first pick, made from 70% of a table's rows and scored on the rest, against other libraries.

The advice comes from a model that has not met the table's group, and from a plain install: an
entry that needs an extra is passed over. `RIVALS_PYTHON` names an interpreter that has AutoGluon.
"""

import time
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.quality.holdout import Case, Outcome, cases, mean_ratio, run_rival
from benchmarks.quality.holdout_models import model_without
from benchmarks.quality.sources import Sources, header, line
from ranking.advice.advise import advise
from ranking.catalogue import configurations
from ranking.profiles.compute import compute_profile
from ranking.runner.threads import limited_to
from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.sampling import sample_rows
from ranking.vocabulary.tasks import Task

KINDS = {  # the title, how many tables, and the rivals
    "working": (
        "Working tables, cut to 14,000 rows",
        16,
        ("autogluon-trees", "catboost", "lightgbm"),
    ),
    "whole": ("Whole tables above 20,000 rows", 12, ("lightgbm",)),
    "small": ("Small tables, 300 to 3,000 rows", 24, ("autogluon-trees", "catboost", "lightgbm")),
}
RIVALS = {
    "autogluon-trees": "AutoGluon",
    "catboost": "default CatBoost",
    "lightgbm": "default LightGBM",
}


@dataclass(frozen=True)
class Pick:
    name: str
    outcome: Outcome
    advice_seconds: float
    expected_seconds: float | None


def measure(sources: Sources) -> Iterator[str]:
    yield header("Tables", "Against", "Loss (95% interval)", "Won", "CPU time")
    picks: dict[str, dict[Case, Pick]] = {}
    for kind, (title, count, rivals) in KINDS.items():
        drawn = list(cases(sources.data, sources.cache / "holdout", kind, count))
        picks[kind] = {case: first_pick(case) for case in drawn}
        for rival in rivals:
            run_rival(rival, drawn)
            yield line([title, RIVALS[rival], *_against(rival, picks[kind])])
    for kind, made in picks.items():
        yield f"\n{KINDS[kind][0]}: {dict(Counter(pick.name for pick in made.values()))}"
    large = [*picks["working"].values(), *picks["whole"].values()]
    off = np.log([(pick.expected_seconds or np.inf) / pick.outcome.seconds for pick in large])
    close = np.sum(np.abs(off) <= np.log(3))
    yield f"\n`fit_seconds` is within a factor of 3 on {close} of {len(large)} large tables."
    largest = max(picks["whole"], key=lambda case: len(case.frame("train")))
    yield f"\nAdvice on all of {largest.name}, against 2,000 rows: {_growth(largest):.2f}×."


def first_pick(case: Case) -> Pick:
    table = _read(case)
    name, expected, seconds = _advice(case, table)
    entry = next(entry for entry in configurations(case.task) if entry.name == name)

    def fit() -> Outcome:
        train, test = case.frame("train"), case.frame("test")
        model, start = entry.estimator(table.layout), time.process_time()
        with warnings.catch_warnings(action="ignore"):
            model.fit(train.drop(columns="target"), train["target"])
        spent = time.process_time() - start
        if case.task == Task.REGRESSION:
            return Outcome(case.loss(model.predict(test)), spent)
        return Outcome(case.loss(model.predict_proba(test), model.classes_), spent)

    return Pick(name, case.remembered(name, fit), seconds, expected)


def _read(case: Case) -> Table:
    return read_table(case.folder / "train.csv", ReadOptions(target="target", task=case.task))


def _advice(case: Case, table: Table) -> tuple[str, float | None, float]:
    """The first pick, its expected time to fit, and the time that the advice took."""
    model = model_without(case)
    start = time.process_time()
    with limited_to(1):
        picks = advise(model, compute_profile(table)).algorithms
    pick = next(pick for pick in picks if not pick.name.startswith("catboost"))
    return pick.name, pick.fit_seconds, time.process_time() - start


def _against(rival: str, picks: dict[Case, Pick]) -> list[str]:
    ours = np.array(
        [(p.outcome.loss, p.outcome.seconds + p.advice_seconds) for p in picks.values()]
    )
    theirs = np.array([(each.loss, each.seconds) for each in (c.rival(rival) for c in picks)])
    won, cost = np.sum(ours[:, 0] < theirs[:, 0]), np.exp(np.log(ours / theirs)[:, 1].mean())
    return [mean_ratio(ours[:, 0], theirs[:, 0]), f"{won} of {len(picks)}", f"{cost:.2f}×"]


def _growth(case: Case) -> float:
    whole = _read(case)
    rows = sample_rows(whole.target, whole.task, 2000, seed=1)
    part = replace(whole, features=whole.features.iloc[rows], target=whole.target[rows], rows=2000)
    return _advice(case, whole)[2] / _advice(case, part)[2]
