"""Whole Python processes, timed by the clock and by the CPU."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.speed.row import Row

ROUNDS = 5

Arguments = Sequence[str | Path]


def compile_packages() -> None:
    """As pip does, and did for the references."""
    for package in ("autogrd", "ranking"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)


def against(
    work: str, own: Arguments, reference: str, other: Arguments, **target: float
) -> Iterator[Row]:
    """They take turns, to share the machine's noise, and the best run of each counts."""
    clock, cpu = np.min([(times(own), times(other)) for _ in range(ROUNDS)], axis=0).T
    yield Row(work, reference, *clock, "s", **target)
    yield Row("The same, in CPU time", reference, *cpu, "s")


def times(arguments: Arguments, **variables: str) -> tuple[float, float]:
    """The seconds that passed, and those of CPU time."""
    started, before = time.perf_counter(), sum(os.times()[2:4])
    environment = os.environ | variables
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - started, sum(os.times()[2:4]) - before
