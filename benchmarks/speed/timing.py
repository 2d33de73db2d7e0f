"""How long some work takes."""

import time
from collections.abc import Callable

Clock = Callable[[], float]
_REPEATS = 3


def seconds(work: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def best_seconds(work: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    """Noise only ever adds time, and a first run may have to compile or to read cold files."""
    return min(seconds(work, clock) for _ in range(_REPEATS))
