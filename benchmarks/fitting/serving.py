"""The CPU time to predict, as a multiple of a default LightGBM's on the same frame."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import lightgbm
from threadpoolctl import threadpool_limits

import autogrd
from benchmarks.fitting.in_use import saved_model
from benchmarks.fitting.targets import Cases
from benchmarks.quality.sources import header, line

_MANY_ROWS, _REPEATS = 100_000, 100


def prediction_speed(drawn: Cases) -> Iterator[str]:
    yield header("Table", "One row, ms", "LightGBM's", "Ratio", "100,000 rows, s", "Its", "Ratio")
    for case in drawn["working"]:
        model, rows = autogrd.load(saved_model(case)), case.frame("train")
        target = rows.pop("target")
        rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
        kind = lightgbm.LGBMRegressor if model.classes_ is None else lightgbm.LGBMClassifier
        rival = kind(n_jobs=1, verbose=-1).fit(rows, target)
        cells = [case.name]
        for count, repeats, unit in ((1, _REPEATS, 1000), (_MANY_ROWS, 1, 1)):
            frame = rows.sample(count, replace=True, random_state=0)
            calls = [partial(each.predict, frame) for each in (model, rival)]
            ours, theirs = _in_turns(calls, repeats)
            cells += [f"{unit * ours:.2f}", f"{unit * theirs:.2f}", f"{ours / theirs:.1f}"]
        yield line(cells)


def _in_turns(calls: list[Callable[[], Any]], repeats: int) -> list[float]:
    """Each one's median time. They take turns, so a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in calls]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for _ in range(repeats):
            for call, own in zip(calls, times, strict=True):
                start = time.process_time()
                call()
                own.append(time.process_time() - start)
    return list(map(median, times))
