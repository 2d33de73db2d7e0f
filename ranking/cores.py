"""How many threads this process may use."""

import os

THREADS_VARIABLE = "AUTOGRD_THREADS"


def thread_count() -> int:
    """`AUTOGRD_THREADS`, which a worker sets to its share of the machine, or else every core."""
    if allowed := os.environ.get(THREADS_VARIABLE):
        return max(1, int(allowed))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
