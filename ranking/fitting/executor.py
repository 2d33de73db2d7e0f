"""Carries out the engine's tasks on several cores, and against the clock."""

import io
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache, partial
from typing import Self

import numpy as np
import psutil

from ranking.fitting.budget import Budget
from ranking.results.result import Status
from ranking.runner.cross_fit import FoldData, FoldTask
from ranking.runner.dealing import FOLDS
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.run import RunLimits
from ranking.runner.sandbox import CallFailed, Interrupted, Sandbox, Stopped

_POLL_SECONDS = 0.05
_GRACE = 0.1  # of the budget: how long past its deadline a fold is waited for
_INTERRUPT_GRACE_SECONDS = 2  # and how long after Ctrl-C
_CELLS_AT_ONCE = 25_000_000  # of the table, in the folds that are fitted side by side


class Executor:
    """A pool of threads. What may hang, crash or fill the memory is sent to a child process.

    A child's imports cost more than the whole search of a small table, so the rest stays here.
    """

    def __init__(self, cells: int, budget: Budget, on_wait: Callable[[], None]) -> None:
        self._budget, self._on_wait = budget, on_wait
        self.size = max(1, min(budget.threads, FOLDS, _CELLS_AT_ONCE // cells))
        self._pool = ThreadPoolExecutor(self.size, "fit")
        self._sandboxes: dict[int, Sandbox] = {}
        # A child is sent each table once, without the columns that have been prepared here.
        self._child_work = cache(lambda data: partial(_quietly, replace(data)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for sandbox in list(self._sandboxes.values()):
            sandbox.close()

    def run(
        self, data: FoldData, tasks: Sequence[FoldTask], until: float, in_child: bool
    ) -> Generator[FoldFit, None, None]:
        """Each task's fit, in order. Raises `CallFailed`.

        Once `until` seconds of the budget are spent, a booster keeps the rounds that it has, and
        any other model is given up. Closing the iterator stops what is under way.
        """
        closed, waiting, running = threading.Event(), deque(tasks), deque[Future[FoldFit]]()
        threads = self._budget.threads // min(self.size, len(tasks))
        work = self._child_work(data) if in_child else None

        def should_stop() -> bool:
            return closed.is_set() or self._budget.is_interrupted or self._budget.spent > until

        try:
            while waiting or running:
                while waiting and len(running) < self.size:
                    task = replace(waiting.popleft(), threads=threads)
                    running.append(self._pool.submit(self._fit, data, task, should_stop, work))
                yield self._await(running.popleft(), until)
        finally:
            closed.set()

    def _await(self, future: Future[FoldFit], until: float) -> FoldFit:
        try:
            while not wait([future], _POLL_SECONDS).done:
                self._on_wait()
                if self._budget.spent > until + _GRACE * self._budget.seconds:
                    raise out_of_time()
        except KeyboardInterrupt:
            self._budget.is_interrupted = True
            if not wait([future], _INTERRUPT_GRACE_SECONDS).done:
                raise out_of_time() from None
        return future.result()

    def _fit(
        self,
        data: FoldData,
        task: FoldTask,
        should_stop: Callable[[], bool],
        child_work: Callable[[FoldTask], FoldFit] | None,
    ) -> FoldFit:
        try:
            if should_stop():
                raise Stopped
            if child_work is None:
                return data.fit(task, should_stop)
            memory = int(0.8 * psutil.virtual_memory().available / self.size)
            sandbox = self._sandboxes.setdefault(threading.get_ident(), Sandbox())
            limits = RunLimits(cpu_seconds=np.inf, memory_bytes=memory)
            return sandbox.call(child_work, task, limits, should_stop)
        except CallFailed:
            raise
        except Stopped:
            raise out_of_time() from None
        except Interrupted as error:
            raise CallFailed(Status.FAILED, str(error)) from error
        except Exception as error:
            status = Status.OUT_OF_MEMORY if isinstance(error, MemoryError) else Status.FAILED
            raise CallFailed(status, f"{type(error).__name__}: {error}"[:500]) from error


def out_of_time() -> CallFailed:
    return CallFailed(Status.TIMEOUT, "There was no time to finish it.")


def _quietly(data: FoldData, task: FoldTask) -> FoldFit:
    """A team's estimator may print at every round."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return data.fit(task)
