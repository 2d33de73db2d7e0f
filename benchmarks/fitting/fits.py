"""One fit on one core, by a CPU clock, kept in the case's folder so that a run resumes."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import psutil

import autogrd
from autogrd.fitting import local
from autogrd.fitting.model import Model
from benchmarks.quality.holdout import Case
from benchmarks.quality.holdout_models import model_without
from ranking.advice.search_prior import SearchPrior
from ranking.fitting.assembly import fit_model
from ranking.fitting.blend_prior import BlendPrior, traits_of
from ranking.fitting.budget import Budget
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.fitting.settings import FitSettings
from ranking.fitting.snapshots.training import read_in_date_order
from ranking.starter.blends import load_blends
from ranking.tables import ReadOptions, Table
from ranking.vocabulary.metrics import LOSS_METRICS
from ranking.vocabulary.tasks import Task

Planning = Callable[[Case, Table, Budget], PriorKnowledge]


@dataclass(frozen=True)
class Measured:
    loss: float  # on the 30%
    seconds: float  # of the processor: reading, profile, search and refit
    reported: float
    low: float
    high: float
    members: list[str]
    accuracy: float | None = None  # of the likeliest class
    record: dict[str, Any] | None = None


class CpuClock:
    """Counts children too. On a busy machine, a budget of wall time would bind too early."""

    def __init__(self) -> None:
        self._children: dict[int, float] = {}
        self._looked = time.monotonic()

    def __call__(self) -> float:
        if time.monotonic() > self._looked + 1:  # finding them is slow
            self._looked = time.monotonic()
            with suppress(psutil.Error):
                for child in psutil.Process().children():
                    self._children[child.pid] = sum(child.cpu_times()[:2])
        return time.process_time() + sum(list(self._children.values()))


def advised(case: Case, table: Table, budget: Budget) -> PriorKnowledge:
    profile = local.profile_within(table, budget)
    blends = BlendPrior(load_blends().known(without_group=case.group), traits_of(profile))
    return PriorKnowledge(SearchPrior.of(model_without(case), profile), blends=blends)


def measure(
    case: Case,
    label: str,
    planning: Planning = advised,
    seconds: float = DEFAULT_BUDGET,
    rows: slice = slice(None),
    snapshots: int = 1,
    metric: str | None = "loss",
) -> Measured:
    """By log loss or RMSE, or with no `metric` by the default one."""
    path = case.folder / f"fit-{label}.json"
    if not path.exists():
        _load_libraries()
        model_without(case)
        frame = case.frame("train")[rows]
        budget = Budget(seconds, 1, CpuClock())
        settings = FitSettings(metric and LOSS_METRICS[case.task])
        parts = [frame.iloc[each] for each in np.array_split(np.arange(len(frame)), snapshots)]
        training = read_in_date_order(parts, ReadOptions("target", case.task), settings, budget)
        known = planning(case, training.table, budget)
        outcome = fit_model(training, settings, lambda objective: known, budget)
        spent, model, test = budget.spent, Model(outcome.predictor), case.frame("test")
        accuracy, report = None, outcome.predictor.report
        if metric is None:
            loss = model.evaluate(test).score
        elif case.task == Task.REGRESSION:
            loss = case.loss(model.predict(test))
        else:
            answers = model.predict_proba(test), model.classes_
            loss, accuracy = case.loss(*answers), case.accuracy(*answers)
        members, record = [row.algorithm for row in report.members], asdict(report)["blend_record"]
        promise = (model.score, model.low, model.high)
        path.write_text(json.dumps([loss, spent, *promise, members, accuracy, record]))
    return stored(case, label)


def stored(case: Case, label: str) -> Measured:
    return Measured(*json.loads((case.folder / f"fit-{label}.json").read_text()))


@cache
def _load_libraries() -> None:
    """The rivals' imports are not timed either."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "y"])
    for table in (frame, frame.assign(y=frame.y > 0)):
        autogrd.fit(table, "y", budget=3600, top=1, progress=False)
    import lightgbm, xgboost  # noqa: E401, F401, I001
