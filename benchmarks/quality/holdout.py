"""Real tables split 70/30, and what each contender loses on the 30%.

Everything is kept in a work folder, so that a run resumes and several benchmarks share it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ranking.results.standings import FLOOR
from ranking.runner.scoring import classification_scores, regression_scores
from ranking.tables.sampling import sample_rows
from ranking.vocabulary.tasks import Task

CUT_ROWS, LARGE_ROWS = 14_000, 20_000
SMALL = "300 <= rows <= 3000 and features <= 50 and not classes > 10 and origin == 'real'"
_RIVALS = Path(__file__).with_name("contenders") / "rivals.py"


@dataclass(frozen=True)
class Outcome:
    loss: float
    seconds: float  # of the processor, to fit


@dataclass(frozen=True)
class Case:
    """A table's `train.csv` and `test.csv`, in which the target is the column `target`."""

    name: str
    group: str
    task: Task
    folder: Path

    def frame(self, part: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{part}.csv", low_memory=False)

    def loss(self, predicted: np.ndarray, classes: Iterable[object] = ()) -> float:
        """Of values, or of probabilities of `classes`. Below the usual floor a table is solved."""
        train, test = self._targets
        if self.task == Task.REGRESSION:
            constant = np.full(len(test), train.mean())
            own, scale = (
                regression_scores(test.to_numpy(), p)["rmse"] for p in (predicted, constant)
            )
            return max(own, FLOOR * scale)
        codes, labels = pd.factorize(test)
        given = pd.DataFrame(predicted, columns=list(map(str, classes)))
        given = given.reindex(columns=labels, fill_value=0.0).to_numpy(float)
        shares = np.tile(train.value_counts(normalize=True)[labels], (len(test), 1))
        own, scale = (classification_scores(codes, codes, p)["log_loss"] for p in (given, shares))
        return max(own, FLOOR * scale)

    def accuracy(self, predicted: np.ndarray, classes: np.ndarray) -> float:
        return float(np.mean(classes[predicted.argmax(axis=1)] == self._targets[1].to_numpy()))

    def remembered(self, contender: str, measure: Callable[[], Outcome]) -> Outcome:
        path = self.folder / f"{contender}.json"
        if not path.exists():
            path.write_text(json.dumps(vars(measure())))
        return Outcome(**json.loads(path.read_text()))

    def has(self, rival: str) -> bool:
        return (self.folder / f"{rival}.npz").exists()

    def rival(self, rival: str) -> Outcome:
        with np.load(self.folder / f"{rival}.npz") as kept:
            return Outcome(self.loss(kept["predicted"], kept["classes"]), float(kept["seconds"]))

    def rival_accuracy(self, rival: str) -> float:
        with np.load(self.folder / f"{rival}.npz") as kept:
            return self.accuracy(kept["predicted"], kept["classes"])

    @cached_property
    def _targets(self) -> tuple[pd.Series, pd.Series]:
        return self.frame("train")["target"], self.frame("test")["target"]


def cases(data: Path, work: Path, kind: str, count: int | None = None) -> Iterator[Case]:
    """The first `count` tables of a fixed draw by lot, one from a group, the tasks in turn.

    `kind` is "working" (cut to 14,000 rows), "whole" (those above 20,000 rows) or "small".
    """
    source = data / ("corpus" if kind == "small" else "working")
    index = pd.read_csv(source / "index.csv")
    index = index.query({"small": SMALL, "whole": f"rows > {LARGE_ROWS}"}.get(kind, "rows > 0"))
    drawn = index.sample(frac=1, random_state=0).drop_duplicates("group")
    turns = drawn.groupby("task").cumcount().argsort(kind="stable")
    for entry in drawn.iloc[turns][:count].itertuples():
        case = Case(entry.name, entry.group, Task(entry.task), work / kind / entry.name)
        if not (case.folder / "test.csv").exists():
            frame = pd.read_csv(source / entry.file, low_memory=False)
            _split(frame.rename(columns={entry.target: "target"}), case, kind == "working")
        yield case


def _split(frame: pd.DataFrame, case: Case, cut: bool) -> None:
    frame = frame.dropna(subset="target")
    if case.task == Task.CLASSIFICATION:  # as words, so that no library takes them for numbers
        frame["target"] = "class " + frame["target"].astype(str)
    if cut:
        frame = frame.iloc[sample_rows(frame["target"].to_numpy(), case.task, CUT_ROWS, seed=14)]
    learned = np.zeros(len(frame), bool)
    learned[sample_rows(frame["target"].to_numpy(), case.task, round(0.7 * len(frame)), 70)] = True
    case.folder.mkdir(parents=True, exist_ok=True)
    # Shuffled, as the split is: rows in date order would be validated forward in time.
    frame[learned].sample(frac=1, random_state=0).to_csv(case.folder / "train.csv", index=False)
    frame[~learned].to_csv(case.folder / "test.csv", index=False)


def run_rival(rival: str, among: Iterable[Case]) -> None:
    """Fit another library where it has not run yet, with the interpreter in `RIVALS_PYTHON`."""
    if wanted := [f"{case.task}={case.folder}" for case in among if not case.has(rival)]:
        python = os.environ.get("RIVALS_PYTHON", sys.executable)
        subprocess.run([python, "-P", _RIVALS, rival, *wanted], check=True)


def mean_ratio(ours: Iterable[float], theirs: Iterable[float]) -> str:
    """The geometric mean of the ratios, less one, with its 95% bootstrap interval."""
    logs = np.log(list(ours)) - np.log(list(theirs))
    means = np.random.default_rng(0).choice(logs, (2000, len(logs))).mean(axis=1)
    low, high = np.expm1(np.quantile(means, [0.025, 0.975]))
    return f"{np.expm1(logs.mean()):+.1%} ({low:+.1%} to {high:+.1%})"
