"""A fitted model in use: its intervals, its drift alarms and its reasons. The last needs shap."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

import autogrd
from autogrd.fitting.local import fit_here
from benchmarks.fitting.fits import CpuClock
from benchmarks.fitting.targets import Cases
from benchmarks.quality.holdout import Case, mean_ratio
from benchmarks.quality.sources import header, line
from ranking.fitting import storage
from ranking.fitting.budget import Budget
from ranking.fitting.drift import drift
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import read_training_data
from ranking.tables import ReadOptions
from ranking.vocabulary.metrics import LOSS_METRICS
from ranking.vocabulary.tasks import Task

_BUDGET = 8
_COVERAGE = 0.9
_SIZES, _DRAWS = (10, 100, 1000, 4000), 10
_EXPLAINED_TABLES, _EXPLAINED_ROWS, _ROWS_FOR_SHAP = 4, 100, 3


def intervals(drawn: Cases) -> Iterator[str]:
    yield header("Table", "Coverage", "Worst fifth", "Width against quantile LightGBM")
    ours, theirs = [], []
    for case in (each for each in drawn["working"] if each.task == Task.REGRESSION):
        model, test = autogrd.load(saved_model(case)), case.frame("test")
        low, high = model.predict_interval(test, _COVERAGE).T
        inside = (low <= test.target) & (test.target <= high)
        fifths = pd.qcut(pd.Series(model.predict(test)).rank(method="first"), 5)
        ours.append(np.mean(high - low))
        theirs.append(_conformalised_quantile_width(case))
        shares = (inside.mean(), inside.groupby(fifths).mean().min())
        yield line([case.name, *map("{:.1%}".format, shares), f"{ours[-1] / theirs[-1] - 1:+.0%}"])
    yield line(["All", "", "", mean_ratio(ours, theirs)])


def drift_alarms(drawn: Cases) -> Iterator[str]:
    """Unseen rows as they are, and with one numeric column raised by half a standard deviation."""
    yield header("Rows", "False alarms", "Shifts found")
    alarms: dict[int, list[bool]] = {size: [] for size in _SIZES}
    shifts: dict[int, list[bool]] = {size: [] for size in _SIZES}
    for case in drawn["working"]:
        model, random = storage.load(saved_model(case)), np.random.default_rng(0)
        test = model.labelled_rows(case.frame("test")).features
        numbers = [name for name in model.layout.numbers if test[name].nunique() > 20]
        for size in _SIZES:
            for _ in range(min(_DRAWS, len(test) // size)):
                rows = test.sample(size, random_state=random)
                alarms[size].append(any(each.flagged for each in drift(model, rows)))
                if numbers:
                    name = str(random.choice(numbers))
                    found = drift(model, rows.assign(**{name: rows[name] + test[name].std() / 2}))
                    shifts[size].append(any(each.flagged and each.column == name for each in found))
    for size in _SIZES:
        counts = (f"{sum(each[size])} of {len(each[size])}" for each in (alarms, shifts))
        yield line([f"{size:,}", *counts])


def reasons(drawn: Cases) -> Iterator[str]:
    """shap's explainer has its defaults. It takes the same time for each row, so it gets few."""
    import shap

    yield header("Table", "Columns", "ms a row", "shap's", "Ratio", "Distance from shap's")
    for case in drawn["working"][:_EXPLAINED_TABLES]:
        model, test = autogrd.load(path := saved_model(case)), case.frame("test")[:_EXPLAINED_ROWS]
        seconds, ours = _timed(partial(model.explain, test, _last_class(path)))
        predict, matrix = _as_numbers(path, pd.concat([test, case.frame("train")[:100]]))
        explainer = shap.PermutationExplainer(predict, matrix[len(test) :], seed=0)
        explainer(matrix[:1], max_evals=2 * matrix.shape[1] + 1, silent=True)  # it compiles
        their_seconds, theirs = _timed(partial(explainer, matrix[:_ROWS_FOR_SHAP], silent=True))
        gap = ours.to_numpy()[:_ROWS_FOR_SHAP, 1:] - theirs.values
        each, their_each = 1000 * seconds / len(test), 1000 * their_seconds / _ROWS_FOR_SHAP
        times = (f"{each:.0f}", f"{their_each:,.0f}", f"{each / their_each:.3f}")
        distance = f"{np.linalg.norm(gap) / np.linalg.norm(theirs.values):.0%}"
        yield line([case.name, str(matrix.shape[1]), *times, distance])


def saved_model(case: Case) -> Any:
    if not (path := case.folder / "model.autogrd").exists():
        budget, settings = Budget(_BUDGET, 1, CpuClock()), FitSettings(LOSS_METRICS[case.task])
        options = ReadOptions("target", case.task)
        training = read_training_data(case.frame("train"), options, settings)
        storage.save(fit_here(training, settings, budget, progress=False).predictor, path)
    return path


def _conformalised_quantile_width(case: Case) -> float:
    """Romano and others (2019): default LightGBMs, calibrated on a quarter of the rows."""
    train, test = case.frame("train"), case.frame("test")
    both = pd.concat([train, test]).drop(columns="target")
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    both, cut = both.set_axis(map(str, range(both.shape[1])), axis=1), len(train) * 3 // 4
    low, high = (
        lightgbm.LGBMRegressor(objective="quantile", alpha=alpha, n_jobs=1, verbose=-1)
        .fit(both[:cut], train.target[:cut])
        .predict(both[cut:])
        for alpha in ((1 - _COVERAGE) / 2, (1 + _COVERAGE) / 2)
    )
    count = len(truth := train.target[cut:].to_numpy())
    misses = np.maximum(low[:count] - truth, truth - high[:count])
    margin = np.quantile(misses, _COVERAGE * (1 + 1 / count), method="higher")
    return float(np.maximum(high - low + 2 * margin, 0)[count:].mean())


def _as_numbers(path: Any, frame: pd.DataFrame) -> tuple[Callable[[Any], Any], np.ndarray]:
    """shap masks a matrix, so each cell is a code. Decoding is quick, and nothing is parsed."""
    model = storage.load(path)
    coded = {name: pd.factorize(cells) for name, cells in model.layout.parse(frame).items()}

    def predict(matrix: np.ndarray) -> np.ndarray:
        columns = zip(coded.items(), matrix.T.astype(int), strict=True)
        typed = {name: cells.array.take(n, allow_fill=True) for (name, (_, cells)), n in columns}
        return model.output(pd.DataFrame(typed)).reshape(len(matrix), -1)[:, -1]

    return predict, np.column_stack([codes for codes, _ in coded.values()]).astype(float)


def _last_class(path: Any) -> str | None:
    return (None, *storage.load(path).report.classes)[-1]


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start, found = time.process_time(), call()
    return time.process_time() - start, found
