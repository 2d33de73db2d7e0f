"""Profiling long and wide files: time against the file's length, and peak memory.

The tables are made here. Each is sorted by a rare class, which the sample must keep. Every
profile runs in a process of its own, so that its peak memory is its own too.
"""

import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.speed.apart import in_fresh_process
from benchmarks.speed.row import Row
from ranking.profiles.compute import compute_profile
from ranking.tables import ReadOptions, read_table

COLUMNS = 30
RARE_ROWS = 5
BLOCK = 100_000
MEMORY_BUDGET = 1500  # MB
OPTIONS = ReadOptions(target="y")


@dataclass(frozen=True)
class Cost:
    reading: float
    whole: float
    megabytes: float


def measure(data: Path) -> Iterator[Row]:
    with TemporaryDirectory() as folder:

        def cost(file: str, rows: int, columns: int = COLUMNS) -> Cost:
            path = Path(folder, file)
            _write(path, rows, columns)
            return in_fresh_process(_profile, path)

        short, long = cost("t.parquet", 100_000), cost("t.parquet", 1_000_000)
        work = "Profile of a 1,000,000-row Parquet file"
        yield Row(work, "the same at 100,000 rows", long.whole, short.whole, "s", at_most=3)

        short, long = cost("t.csv", 500_000), cost("t.csv", 2_000_000)
        work = f"a 2,000,000 × {COLUMNS} CSV file"
        reference = "four times the same at 500,000 rows"
        yield Row(f"Reading {work}", reference, long.reading, 4 * short.reading, "s", at_most=1.25)
        work = f"Peak memory, profiling {work}"
        yield Row(work, "the budget", long.megabytes, MEMORY_BUDGET, "MB", at_most=1)

        wide = cost("t.csv", 400, 5000)
        work = "Peak memory, profiling a 400 × 5,000 CSV file"
        yield Row(work, "the budget", wide.megabytes, MEMORY_BUDGET, "MB", at_most=1)


def _block(start: int, rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(start)
    size = min(BLOCK, rows - start)
    values = random.normal(size=(size, columns - 4)).round(5)
    signal = values[:, 0] + values[:, 1] * values[:, 2] + random.normal(size=size)
    rare = np.arange(start, start + size) >= rows - RARE_ROWS
    extras = {
        "region": random.choice(["north", "south", "east", "west"], size),
        "product": np.char.add("p", random.integers(3000, size=size).astype(str)),
        "day": np.datetime64("2020-01-01", "s") + random.integers(1500, size=size) * 86400,
        "y": np.where(rare, "rare", np.where(signal > 0, "up", "down")),
    }
    return pd.concat([pd.DataFrame(values).add_prefix("x"), pd.DataFrame(extras)], axis=1)


def _write(path: Path, rows: int, columns: int) -> None:
    blocks = (pa.table(_block(start, rows, columns)) for start in range(0, rows, BLOCK))
    first = next(blocks)
    open_writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with open_writer(path, first.schema) as writer:
        writer.write_table(first)
        for block in blocks:
            writer.write_table(block)


def _profile(path: Path) -> Cost:
    compute_profile(read_table(_block(0, 60, COLUMNS), OPTIONS))  # loads the compiled kernels
    start = time.perf_counter()
    table = read_table(path, OPTIONS)
    reading = time.perf_counter() - start
    compute_profile(table)
    whole = time.perf_counter() - start
    if np.count_nonzero(table.target == table.classes.index("rare")) != RARE_ROWS:
        raise AssertionError("The sample lost rows of the rare class.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(reading, whole, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
