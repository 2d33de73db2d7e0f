"""Dated tables cut into six snapshots: what five of them teach, and whether the promise holds."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from autogrd.fitting.local import fit_here
from benchmarks.fitting.fits import CpuClock, Measured, measure
from benchmarks.fitting.targets import Cases
from benchmarks.quality.holdout import Case, mean_ratio
from benchmarks.quality.sources import header, line
from benchmarks.speed.apart import in_fresh_process
from ranking.fitting.budget import Budget
from ranking.fitting.settings import FitSettings
from ranking.fitting.snapshots.training import read_in_date_order
from ranking.runner.split_choice import event_dates
from ranking.tables import ReadOptions, read_table
from ranking.vocabulary.tasks import Task

SNAPSHOTS, ROWS = 6, 1500
LARGE = 25_000  # rows of a table, for its snapshots to be clearly larger at ten times the size


def dated_cases(data: Path, work: Path, size: int, least: int = 0) -> Iterator[Case]:
    """Every working table whose first date column has six values. Five sixths are `train`."""
    index = pd.read_csv(data / "working" / "index.csv").fillna({"traits": ""})
    for entry in index[index.traits.str.contains("dates") & (index.rows >= least)].itertuples():
        case = Case(entry.name, entry.group, Task(entry.task), work / f"dated-{size}" / entry.name)
        if not case.folder.exists():
            case.folder.mkdir(parents=True)
            _cut(data / "working" / entry.file, entry.target, case, size)
        if (case.folder / "test.csv").exists():
            yield case


def against_the_newest(drawn: Cases) -> Iterator[str]:
    yield header("Snapshots", "Against the newest alone", "Worst table", "Against stacking by hand")
    for title, cases in (
        (f"{len(drawn['dated'])} tables, up to {ROWS:,} rows", drawn["dated"]),
        ("The same, with a break after the third", list(map(_with_a_break, drawn["dated"]))),
        (f"{len(drawn['dated-large'])} tables, up to {10 * ROWS:,} rows", drawn["dated-large"]),
    ):
        ours, newest, stacked = (
            [fit.loss for fit in fits] for fits in zip(*map(_three_ways, cases), strict=True)
        )
        worst = f"{max(np.divide(ours, newest)) - 1:+.1%}"
        yield line([title, mean_ratio(ours, newest), worst, mean_ratio(ours, stacked)])


def many_snapshots(drawn: Cases) -> Iterator[str]:
    yield header("Snapshots of 5,000 rows", "CPU seconds, of 20", "Peak memory", "Learned from")
    for count in (6, 60):
        yield in_fresh_process(_fit_many, count)


def _fit_many(count: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            random = np.random.default_rng(number)
            frame = pd.DataFrame(random.normal(size=(5000, 12))).add_prefix("x").round(4)
            frame["y"] = frame.x0 * frame.x1 + np.sin(2 * frame.x2) + random.normal(size=5000)
            frame.to_csv(Path(folder, f"{number:02}.csv"), index=False)
        files, settings = sorted(Path(folder).iterdir()), FitSettings()
        budget = Budget(20, 1, CpuClock())
        training = read_in_date_order(files, ReadOptions("y"), settings, budget)
        rows = fit_here(training, settings, budget, progress=False).predictor.report.rows
    # Not `getrusage`, whose peak is at least that of the parent.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    return line([count, f"{budget.spent:.0f}", f"{peak:,.0f} MB", f"{rows:,} rows"])


def _three_ways(case: Case) -> tuple[Measured, Measured, Measured]:
    size = len(case.frame("train")) // (SNAPSHOTS - 1)
    return (
        measure(case, "snapshots", snapshots=SNAPSHOTS - 1),
        measure(case, "newest", rows=slice(-size, None)),
        measure(case, "stacked"),
    )


def _cut(file: Path, target: str, case: Case, size: int) -> None:
    table = read_table(file, ReadOptions(target, case.task), max_rows=10**6)
    dates = [name for name in event_dates(table) if name in table.layout.dates]
    if not dates or table.features[dates[0]].nunique() < SNAPSHOTS:
        return
    when = table.features[dates[0]].reset_index(drop=True).dropna().sample(frac=1, random_state=0)
    rows = table.positions[when.sort_values(kind="stable").index]
    frame = pd.read_csv(file, low_memory=False).rename(columns={target: "target"}).iloc[rows]
    if case.task == Task.CLASSIFICATION:
        frame["target"] = "class " + frame["target"].astype(str)
    span, random = len(frame) // SNAPSHOTS, np.random.default_rng(0)
    chosen = [n * span + np.sort(random.permutation(span)[:size]) for n in range(SNAPSHOTS)]
    frame.iloc[np.concatenate(chosen[:-1])].to_csv(case.folder / "train.csv", index=False)
    frame.iloc[chosen[-1]].to_csv(case.folder / "test.csv", index=False)


def _with_a_break(case: Case) -> Case:
    """In the first three snapshots, a quantity is half as large again, and classes are rotated."""
    broken = replace(case, folder=case.folder.with_name(f"{case.name}-break"))
    if not (broken.folder / "test.csv").exists():
        frame = case.frame("train")
        before, target = frame.index < 3 * len(frame) // 5, frame["target"]
        labels = sorted(target.unique())
        rotated = dict(zip(labels, [*labels[1:], labels[0]], strict=True))
        changed = 1.5 * target if case.task == Task.REGRESSION else target.map(rotated)
        frame["target"] = changed.where(before, target)
        broken.folder.mkdir(exist_ok=True)
        frame.to_csv(broken.folder / "train.csv", index=False)
        case.frame("test").to_csv(broken.folder / "test.csv", index=False)
    return broken
