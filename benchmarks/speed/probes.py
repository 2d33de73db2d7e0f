"""All the probes together, beside the forest of the embedding's first step."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.speed.row import Row
from ranking.embedding.pipeline import DEFAULT_MAX_ROWS
from ranking.profiles.encoding import encode
from ranking.profiles.probes.scores import run_probes
from ranking.sampling import sample_rows
from ranking.tables import ReadOptions, read_table


def measure(data: Path) -> Iterator[Row]:
    for name in ("pima", "contrac", "cardiotocography-10clases"):
        table = read_table(data / "delgado2014/datasets" / f"{name}.csv.gz", ReadOptions("target"))
        rows = sample_rows(table.target, table.task, DEFAULT_MAX_ROWS, 0)
        encoded, forest = encode(table, rows), RandomForestClassifier(500, max_depth=8)
        with threadpool_limits(1):
            own = _fastest(partial(run_probes, table, rows, encoded, 0))
            reference = _fastest(partial(forest.fit, encoded.ordinal, table.target[rows]))
        yield Row(f"All probes, `{name}`", "scikit-learn's forest", own, reference, "s", at_most=1)


def _fastest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
