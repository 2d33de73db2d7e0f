"""The libraries' objects live to the end, and searching them for cycles is a sixth of a run."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def never_collected() -> Iterator[None]:
    """For imports and a loaded model, whose objects the collector then need not visit at all."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
