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
from itertools import cycle
from typing import Any, Self

import numpy as np
import psutil

from ranking.catalogue.recipe import Recipe, build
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
        self._sandboxes = [Sandbox() for _ in range(self.size)]
        # A child is sent each table once, without the columns that have been prepared here.
        self._child_work = cache(lambda data: partial(_in_child, replace(data)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for sandbox in self._sandboxes:
            sandbox.close()

    def load(self, data: FoldData, recipe: Recipe, until: float, in_child: bool) -> None:
        """Start the children and import the recipe's libraries. Raises `CallFailed`.

        That takes seconds on a busy machine, which must not be mistaken for the recipe's own cost.
        """
        if in_child:
            list(self._each(data, [recipe] * self.size, until, in_child))
        else:
            build(recipe.model)

    def run(
        self, data: FoldData, tasks: Sequence[FoldTask], until: float, in_child: bool
    ) -> Generator[FoldFit, None, None]:
        """Each task's fit, in order. Raises `CallFailed`.

        Once `until` seconds of the budget are spent, a booster keeps the rounds that it has, and
        any other model is given up. Closing the iterator stops what is under way.
        """
        threads = self._budget.threads // min(self.size, len(tasks))
        return self._each(data, [replace(task, threads=threads) for task in tasks], until, in_child)

    def _each(
        self, data: FoldData, requests: Sequence[Any], until: float, in_child: bool
    ) -> Generator[Any, None, None]:
        closed, running = threading.Event(), deque[Future[Any]]()

        def should_stop() -> bool:
            return closed.is_set() or self._budget.is_interrupted or self._budget.spent > until

        work = self._child_work(data) if in_child else None
        try:
            for request, sandbox in zip(requests, cycle(self._sandboxes)):
                if work:
                    call = partial(sandbox.call, work, request, self._limits())
                else:
                    call = partial(data.fit, request)
                running.append(self._pool.submit(_reporting_failure, call, should_stop))
                if len(running) == self.size:
                    yield self._await(running[0], until)
                    running.popleft()
            for future in running:
                yield self._await(future, until)
        finally:
            closed.set()
            if in_child:  # a child stops at once, and its sandbox is then free for the next call
                wait([future for future in running if not future.cancel()])

    def _limits(self) -> RunLimits:
        memory = int(0.8 * psutil.virtual_memory().available / self.size)
        return RunLimits(cpu_seconds=np.inf, memory_bytes=memory)

    def _await(self, future: Future[Any], until: float) -> Any:
        last_chance = until + _GRACE * self._budget.seconds
        while not wait([future], _POLL_SECONDS).done:
            self._on_wait()
            if self._budget.is_interrupted:
                last_chance = min(last_chance, self._budget.spent + _INTERRUPT_GRACE_SECONDS)
            if self._budget.spent > last_chance:
                raise out_of_time()
        return future.result()


def out_of_time() -> CallFailed:
    return CallFailed(Status.TIMEOUT, "There was no time to finish it.")


def _reporting_failure(call: Callable[..., Any], should_stop: Callable[[], bool]) -> Any:
    try:
        if should_stop():
            raise Stopped
        return call(should_stop)
    except CallFailed:
        raise
    except Stopped:
        raise out_of_time() from None
    except Interrupted as error:
        raise CallFailed(Status.FAILED, str(error)) from error
    except Exception as error:
        status = Status.OUT_OF_MEMORY if isinstance(error, MemoryError) else Status.FAILED
        raise CallFailed(status, f"{type(error).__name__}: {error}"[:500]) from error


def _in_child(data: FoldData, request: FoldTask | Recipe) -> FoldFit | None:
    """Fit a fold, or only import a recipe's libraries. A team's estimator may print a lot."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        if isinstance(request, FoldTask):
            return data.fit(request)
        for _, step in request.for_class_codes(data.table.classes).steps():
            build(step)
        return None
