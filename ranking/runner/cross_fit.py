"""The one engine: `verify`, `fit` and the starter pack all get their predictions here."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ranking.catalogue.calls import build
from ranking.catalogue.columns import Columns
from ranking.catalogue.parts.weights import weight_keywords
from ranking.catalogue.recipe import Recipe
from ranking.runner.dealing import bagging_folds
from ranking.runner.estimators import fitted_copy, output_of
from ranking.runner.folds import Splitter
from ranking.runner.out_of_fold import FoldFit, OutOfFold
from ranking.tables.table import Table

_CACHE_CELLS = 30_000_000  # of prepared columns, kept for the next recipe


@dataclass(frozen=True)
class FoldTask:
    recipe: Recipe
    fold: int | None  # None: learn from all the rows
    threads: int = 1


@dataclass(eq=False)
class FoldData:
    """A table in folds. Recipes that prepare the columns alike share that work."""

    table: Table
    splitter: Splitter
    weights: np.ndarray | None = None
    exposure: np.ndarray | None = None  # the target is then a rate, and the weights include this
    recency: np.ndarray | None = None  # further weights, for learning but not for scoring
    _prepared: dict[tuple[Columns, int | None, int], Any] = field(default_factory=dict, init=False)

    def stops_on_held_rows(self, recipe: Recipe) -> bool:
        """Only where the folds' models will be the model. Else it sets rows of its own aside."""
        return recipe.abilities.early_stopping and self.splitter.is_bagging

    def fit(self, task: FoldTask, should_stop: Callable[[], bool] = bool) -> FoldFit:
        recipe, classes = task.recipe, len(self.table.classes)
        model = build(recipe.for_class_codes(self.table.classes).steps()[-1][1])
        train, stopping, held = self._rows(recipe, task.fold)
        with _thread_pools(recipe.packages).limit(limits=1, user_api="openmp"):
            encoder, learned, unseen, seconds = self._prepare(recipe, task.fold)
            start, more = time.thread_time(), dict[str, Any]()
            if recipe.abilities.early_stopping:
                model.set_params(n_jobs=task.threads)
                more["should_stop"] = should_stop
            if held is not None and self.stops_on_held_rows(recipe):
                more["held"] = (unseen, *self._targets(held, model))
            elif stopping is not None:
                encoded = encoder.transform(self.table.features.iloc[stopping])
                more["held"] = (encoded, *self._targets(stopping, model))
            model = fitted_copy(model, learned, *self._targets(train, model), **more)
            seconds, is_cut = seconds + time.thread_time() - start, bool(more) and should_stop()
            output = None if held is None else output_of(model, unseen, classes)
        if output is not None and not np.isfinite(output).all():
            raise ValueError("The model predicted values that are not finite.")
        has_probabilities = hasattr(model, "predict_proba")
        return FoldFit(encoder, model, len(train), seconds, output, has_probabilities, is_cut)

    def output_after(self, rounds: int, fit: FoldFit, columns: Columns, fold: int) -> np.ndarray:
        """What a booster predicts for its held rows after so many rounds, or all that it ran."""
        model, prepared = copy(fit.model), self._prepared.get((columns, fold, fit.rows))
        model.rounds_ = min(rounds, max(len(model.curve_), model.rounds_))
        held = self.table.features.iloc[self.splitter.folds[fold][1]]
        unseen = prepared[2] if prepared else fit.encoder.transform(held)
        return output_of(model, unseen, len(self.table.classes))

    def _rows(self, recipe: Recipe, fold: int | None) -> tuple[np.ndarray, Any, Any]:
        """Those to learn from, those to stop on if they are others, and those to predict.

        To score new entities, a booster is fitted just as each of a model's is. With a fifth of an
        entity's rows set aside, it also learns what to say where it knows of no other.
        """
        if fold is None:
            return self.splitter.every_row(), None, None
        (train, held), split = self.splitter.folds[fold], self.table.layout.split
        if not (recipe.abilities.early_stopping and split and split.kind == "entity"):
            return train, None, held
        index, target = self.table.features.index[train], self.table.target[train]
        learning, stopping = bagging_folds(index, target, 0, None)[0]
        return train[learning], train[stopping], held

    def _targets(self, rows: np.ndarray, model: Any) -> tuple[np.ndarray, np.ndarray | None]:
        weights = None if self.weights is None else self.weights[rows]
        if self.recency is not None:
            with suppress(ValueError):  # a model that takes no weights learns from all rows alike
                weight_keywords(model, recency := self.recency[rows] / self.recency[rows].mean())
                weights = recency if weights is None else weights * recency
        return self.table.target[rows], weights

    def _prepare(self, recipe: Recipe, fold: int | None) -> tuple[Any, Any, Any, float]:
        """Columns are prepared inside the fold: a target encoding must not see the held rows."""
        (train, _, held), features = self._rows(recipe, fold), self.table.features
        if known := self._prepared.get(key := (recipe.columns, fold, len(train))):
            return known
        encoder, start = build(recipe.steps()[0][1]), time.thread_time()
        learned = encoder.fit_transform(features.iloc[train], self.table.target[train])
        seconds = time.thread_time() - start
        unseen = None if held is None else encoder.transform(features.iloc[held])
        prepared = (encoder, learned, unseen, seconds)
        cells = learned.size + sum(each[1].size for each in list(self._prepared.values()))
        if cells <= _CACHE_CELLS:
            self._prepared[key] = prepared
        return prepared


def cross_fit(
    recipe: Recipe,
    data: FoldData,
    execute: Callable[[list[FoldTask]], Iterable[FoldFit]] | None = None,
    done: Sequence[FoldFit] = (),
) -> OutOfFold:
    """Fit `recipe` without each fold in turn, and predict that fold.

    `execute` may carry the tasks out elsewhere, or raise to give up. `done` are the fits of the
    first folds, from an earlier run.
    """
    order = data.splitter.order
    tasks = [FoldTask(recipe, fold) for fold in order[len(done) :]]
    fits = (*done[: len(order)], *(execute(tasks) if execute and tasks else map(data.fit, tasks)))
    outputs = [fit.output for fit in fits]
    if data.stops_on_held_rows(recipe) and len(fits) > 1:
        # A booster's own best round has seen the held rows, so it is scored at the others' median.
        best = [fit.model.rounds_ for fit in fits]
        medians = (round(np.median(np.delete(best, place))) for place in range(len(fits)))
        outputs = [
            data.output_after(rounds, fit, recipe.columns, fold)
            for rounds, fit, fold in zip(medians, fits, order, strict=True)
        ]
    return OutOfFold.of(
        data.splitter,
        data.table.target,
        np.concatenate(outputs),
        has_probabilities=fits[0].has_probabilities,
        fits=fits,
    )


@cache
def _thread_pools(packages: tuple[str, ...]) -> ThreadpoolController:
    """Finding them is slow, and only another package can bring a new one."""
    return ThreadpoolController()
