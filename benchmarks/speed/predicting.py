"""`autogrd predict` of ten rows as a whole process, against a script that loads a LightGBM."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd
from lightgbm import LGBMClassifier

import autogrd
from benchmarks.speed.processes import against, compile_packages
from benchmarks.speed.row import Row

TABLE = "churn"
BUDGET_SECONDS = 20

SCRIPT = """
import sys
import joblib
import pandas as pd

model = joblib.load(sys.argv[1])
predictions = model.predict(pd.read_csv(sys.argv[2]))
pd.DataFrame({"target": predictions}).to_csv(sys.stdout, index=False)
"""


def measure(data: Path) -> Iterator[Row]:
    compile_packages()
    frame = pd.read_csv(data / "corpus" / "classification" / f"{TABLE}.csv.gz")
    features = frame.drop(columns="target")
    with TemporaryDirectory() as folder:
        ours, theirs, rows = (Path(folder, name) for name in ("ours", "theirs", "rows.csv"))
        autogrd.fit(frame, "target", budget=BUDGET_SECONDS, progress=False).save(ours)
        joblib.dump(LGBMClassifier(verbose=-1).fit(features, frame["target"]), theirs)
        features.head(10).to_csv(rows, index=False)
        yield from against(
            f"`autogrd predict` of ten rows, whole process, {TABLE}",
            ("-m", "autogrd", "predict", ours, rows),
            "a script that loads a LightGBM",
            ("-c", SCRIPT, theirs, rows),
            at_most=1.5,
        )
