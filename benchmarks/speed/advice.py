"""`autogrd recommend` as a whole process: against lazypredict, and just after installing."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.processes import Arguments, against, compile_packages, times
from benchmarks.speed.row import Row

TABLES = ("churn", "waveform_21")  # 5,000 rows each

# As lazypredict's own documentation uses it: every model, fitted once and scored on held-out rows.
LAZYPREDICT = """
import sys
sys.modules["catboost"] = None  # as in a plain install: it would take longer than all the rest
import pandas as pd
from lazypredict.Supervised import LazyClassifier
from sklearn.model_selection import train_test_split

frame = pd.read_csv(sys.argv[1])
parts = train_test_split(frame.drop(columns="target"), frame["target"], random_state=0)
models, _ = LazyClassifier(ignore_warnings=True).fit(*parts)
assert len(models) > 20
"""


def measure(data: Path) -> Iterator[Row]:
    compile_packages()
    for name in TABLES:
        file = data / "corpus" / "classification" / f"{name}.csv.gz"
        own = ("-m", "autogrd", "recommend", file, "--target", "target")
        work = f"`autogrd recommend`, whole process, {name} (5,000 rows)"
        yield from against(work, own, "lazypredict", ("-c", LAZYPREDICT, file), at_least_faster=5)

    firsts = [_first_and_second(own) for _ in range(3)]
    work = f"The first `recommend` after installing, whole process, {name}"
    yield Row(work, "the second", *np.min(firsts, axis=0), "s", at_most=4)


def _first_and_second(arguments: Arguments) -> list[float]:
    with TemporaryDirectory() as kernels:
        return [times(arguments, NUMBA_CACHE_DIR=kernels)[0] for _ in range(2)]
