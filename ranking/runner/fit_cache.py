"""Fits that were made before, so that neither `verify` nor `fit` makes them again."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ranking.catalogue.packages import version_of
from ranking.catalogue.recipe import Recipe
from ranking.runner.folds import Splitter
from ranking.runner.out_of_fold import FoldFit
from ranking.tables.table import Table


class FitCache:
    """This one keeps nothing. The server's keeps the fits of each dataset."""

    def get(self, key: str) -> Sequence[FoldFit]:
        return ()

    def put(self, key: str, fits: Sequence[FoldFit]) -> None:
        pass


def data_key(table: Table, splitter: Splitter, *weights: np.ndarray | None) -> str:
    cells = pd.util.hash_pandas_object(table.features).to_numpy()
    digest = hashlib.sha256(
        repr((list(table.features), table.classes, splitter.is_bagging)).encode()
    )
    for array in (
        cells,
        table.target,
        *(each for each in weights if each is not None),
        *(rows for fold in splitter.folds for rows in fold),
    ):
        digest.update(array.tobytes())
    return digest.hexdigest()


def fit_key(data: str, recipe: Recipe) -> str:
    """Equal for the same recipe on the same folds, in the same versions of its libraries."""
    versions = list(map(version_of, ("autogrd", *recipe.packages)))
    return derived_key(data, recipe.steps(), versions)


def derived_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def worth_keeping(recipe: Recipe, fits: Sequence[FoldFit]) -> tuple[FoldFit, ...]:
    """A booster's fold models are its final model. Others are fitted again, and may be huge."""
    if recipe.abilities.early_stopping:
        return tuple(fits)
    return tuple(replace(fit, encoder=None, model=None) for fit in fits)
