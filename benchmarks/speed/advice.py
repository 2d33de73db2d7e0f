"""`autogrd recommend` against lazypredict, each as a whole process on the same table."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.row import Row
from benchmarks.speed.timing import best_seconds

TABLES = ("churn", "waveform_21")  # 5,000 rows each

# As lazypredict's own documentation uses it: every model, fitted once and scored on held-out rows.
LAZYPREDICT = """
import sys
import pandas as pd
from lazypredict.Supervised import LazyClassifier
from sklearn.model_selection import train_test_split

frame = pd.read_csv(sys.argv[1])
parts = train_test_split(frame.drop(columns="target"), frame["target"], random_state=0)
models, _ = LazyClassifier(ignore_warnings=True).fit(*parts)
assert len(models) > 20
"""


def measure(data: Path) -> Iterator[Row]:
    for name in TABLES:
        file = data / "corpus" / "classification" / f"{name}.csv.gz"
        yield Row(
            f"`autogrd recommend`, whole process, {name} (5,000 rows)",
            "lazypredict",
            _seconds("-m", "autogrd", "recommend", file, "--target", "target"),
            _seconds("-c", LAZYPREDICT, file),
            "s",
            at_least_faster=4,
        )


def _seconds(*arguments: str | Path) -> float:
    command = [sys.executable, *arguments]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
