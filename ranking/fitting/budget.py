"""The time and the cores that a fit may use."""

import math
import time
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

from ranking.runner.threads import thread_count
from ranking.vocabulary.errors import InputError


class Budget:
    """It starts to run when it is made. A benchmark on a busy machine gives it a CPU clock."""

    def __init__(
        self,
        seconds: float,
        threads: int | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if not _is_positive(seconds, Real):
            raise InputError(f"The budget is a number of seconds above 0, not {seconds!r}.")
        if threads not in (None, -1) and not _is_positive(threads, Integral):
            raise InputError(
                f"threads is a whole number above 0, or None for all: not {threads!r}."
            )
        self._clock, self._start = clock, clock()
        self.seconds, self.threads = (
            float(seconds),
            threads if threads and threads > 0 else thread_count(),
        )
        self.is_interrupted = False  # by Ctrl-C, after which no time is left

    @property
    def spent(self) -> float:
        return self._clock() - self._start

    @property
    def left(self) -> float:
        return 0.0 if self.is_interrupted else self.seconds - self.spent

    def advance_to(self, spent: float) -> None:
        """Count the time that an earlier attempt took to come as far."""
        self._start -= max(0.0, spent - self.spent)


def _is_positive(value: Any, kind: Any) -> bool:
    return isinstance(value, kind) and 0 < value < math.inf
