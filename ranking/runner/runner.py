"""Cross-validate recipes on a table, each in a child process under hard limits."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ranking.catalogue import runnable
from ranking.catalogue.recipe import Recipe
from ranking.runner.fit_cache import FitCache, data_key, fit_key, worth_keeping
from ranking.runner.folds import Splitter, folds_of
from ranking.runner.out_of_fold import OutOfFold
from ranking.runner.run import MOST_TRAINING_ROWS, Run, RunLimits
from ranking.runner.sandbox import CallFailed, Interrupted, Sandbox, Stopped
from ranking.tables.table import Table

__all__ = ["Interrupted", "Run", "RunLimits", "Runner", "Stopped", "runnable_on"]


def runnable_on(table: Table) -> list[str]:
    return runnable(table.task, table.rows, table.features.shape[1], len(table.classes))


class Runner:
    """A context manager. Lend it a `sandbox` to keep one child across many tables."""

    def __init__(
        self,
        table: Table,
        limits: RunLimits | None = None,
        sandbox: Sandbox | None = None,
        splitter: Splitter | None = None,
        cache: FitCache | None = None,
    ) -> None:
        self.splitter = (splitter or folds_of(table)).learning_from(MOST_TRAINING_ROWS)
        self._limits = limits or RunLimits.for_rows(table.rows)
        self._work = _ChildWork(table, self.splitter)
        self._cache, self._key = cache or FitCache(), data_key(table, self.splitter)
        self._sandbox = sandbox or Sandbox()
        self._borrowed = sandbox is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._borrowed:
            self._sandbox.close()

    def run(self, name: str, recipe: Recipe, should_stop: Callable[[], bool] | None = None) -> Run:
        """A crash, a hang or a limit is a `Run` with that status.

        Raises `Stopped` on request, and `Interrupted` where the machine, not the recipe, failed.
        """
        key = fit_key(self._key, recipe)
        done = self._cache.get(key)
        try:
            found = self._sandbox.call(self._work, (recipe, done), self._limits, should_stop)
        except CallFailed as failure:
            return Run(name, failure.status, error=str(failure))
        if len(found.fits) > len(done):
            self._cache.put(key, found.fits)
        return Run.of(name, found)


@dataclass(eq=False)
class _ChildWork:
    """The imports inside its methods load scikit-learn, which only the child needs."""

    table: Table
    splitter: Splitter

    @cached_property
    def data(self) -> Any:
        from ranking.runner.cross_fit import FoldData

        return FoldData(self.table, self.splitter)

    def __call__(self, request: tuple[Recipe, Any]) -> OutOfFold:
        from ranking.runner.cross_fit import cross_fit

        recipe, done = request
        with warnings.catch_warnings(action="ignore"):
            found = cross_fit(recipe, self.data, done=done)
        return replace(found, fits=worth_keeping(recipe, found.fits))
