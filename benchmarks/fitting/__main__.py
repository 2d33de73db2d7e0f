"""`python -m benchmarks.fitting DATA WORK [PART...]`. RIVALS_PYTHON has AutoGluon."""

import argparse
from pathlib import Path

from benchmarks.fitting import (
    budgets,
    development,
    in_use,
    memory,
    months,
    plans,
    promise,
    serving,
    targets,
)
from benchmarks.quality.holdout import cases

PARTS = {
    "development": development.development_tables,
    "targets": targets.against_autogluon,
    "release": targets.against_a_release,
    "promise": promise.how_it_holds,
    "months": months.against_the_newest,
    "many": months.many_snapshots,
    "long": targets.with_ten_minutes,
    "plan": plans.learned_against_fixed,
    "snapshot": targets.next_snapshot,
    "memory": memory.peak_memory,
    "budgets": budgets.loss_against_time,
    "best": targets.against_its_best,
    "intervals": in_use.intervals,
    "drift": in_use.drift_alarms,
    "reasons": in_use.reasons,
    "serving": serving.prediction_speed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpus/ and working/")
    parser.add_argument("work", type=Path, help="keeps each fit, so that a run resumes")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--working", type=int, default=16, help="how many working tables")
    parser.add_argument("--small", type=int, default=24, help="how many small tables")
    given = parser.parse_args()
    counts = {"working": given.working, "small": given.small}
    drawn = {kind: list(cases(given.data, given.work, kind, n)) for kind, n in counts.items()}
    drawn["dated"] = list(months.dated_cases(given.data, given.work, months.ROWS))
    large = months.dated_cases(given.data, given.work, 10 * months.ROWS, months.LARGE)
    drawn["dated-large"] = list(large)
    for part in given.parts:
        for text in (*PARTS[part](drawn), ""):
            print(text, flush=True)
