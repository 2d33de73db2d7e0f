"""Peak memory, and whether the budget is kept, on a million rows."""

import resource
from collections.abc import Iterator

import numpy as np
import pandas as pd

from autogrd.fitting.local import fit_here
from autogrd.fitting.model import Model
from benchmarks.fitting.fits import CpuClock
from benchmarks.speed.apart import in_fresh_process
from ranking.fitting.budget import Budget
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import read_training_data
from ranking.tables import ReadOptions

ROWS, NUMBERS, LEVELS = 1_000_000, 25, 5


def peak_memory(drawn: object) -> Iterator[str]:
    yield in_fresh_process(_fit)


def _fit() -> str:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(ROWS, NUMBERS))).add_prefix("x")
    for column in range(LEVELS):
        levels = pd.array([f"level {n}" for n in range(3 * 4**column)], "string")
        frame[f"kind{column}"] = levels[random.integers(len(levels), size=ROWS)]
    signal = frame.x0 * frame.x1 + np.sin(2 * frame.x2) + (frame.kind0 == "level 1").astype(float)
    frame["y"] = signal + random.logistic(size=ROWS) > 0
    budget = Budget(DEFAULT_BUDGET, 1, CpuClock())
    training = read_training_data(frame, ReadOptions("y"), settings := FitSettings("log_loss"))
    model = Model(fit_here(training, settings, budget, progress=False).predictor)
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = sum(resource.getrusage(who).ru_maxrss for who in whose) / 2**20
    return (
        f"{ROWS:,} × {NUMBERS + LEVELS}: at most {peak:.1f} GB, the user's frame included, "
        f"in {budget.spent:.0f} of {DEFAULT_BUDGET} s.\n\n{model}"
    )
