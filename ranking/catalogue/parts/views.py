"""Other views of a table: the rich columns, and more that are learned inside the fold."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ranking.catalogue.parts.column_arrays import ColumnArrays
from ranking.catalogue.parts.derived_columns import Arithmetic, GroupMean, TargetMean
from ranking.catalogue.parts.features import column_kind, inner_folds
from ranking.catalogue.parts.rescaling import log_scale
from ranking.catalogue.parts.rich import RichColumns, target_columns
from ranking.catalogue.parts.screening import screen, screened_rows
from ranking.catalogue.parts.sparse_linear import LinearScores

_KINDS: dict[str, Any] = {"arithmetic": Arithmetic, "groups": GroupMean, "pairs": TargetMean}


class EngineeredColumns(RichColumns):
    """Adds the `kept` best derived columns of the `kinds`, and last a `linear` model's scores.

    Candidates are made of the columns that matter most to a quick booster, and the best are those
    that explain most of what it leaves. With `log_target`, a quantity is taken on its `log_scale`.
    """

    def __init__(
        self, kinds: Any = (), kept: int = 12, linear: bool = False, log_target: bool = False
    ) -> None:
        self.kinds, self.kept, self.linear, self.log_target = kinds, kept, linear, log_target

    def fit_transform(self, X: pd.DataFrame, y: Any) -> pd.DataFrame:
        if self.log_target:
            origin, unit = log_scale(y := np.asarray(y, float))
            y = np.log1p((y - origin) / unit)
        blocks, arrays = [super().fit_transform(X, y).to_numpy()], self._arrays(X)
        self.numbers_ = len(self._numbers(X.iloc[:0]))  # how many of the columns come first as such
        y, outputs = target_columns(y)
        folds, names = inner_folds(X.index, y, 5), json.loads(self.names_)
        self.derived_ = self._best(blocks[0], arrays, outputs, folds) if self.kinds else []
        for each in self.derived_:
            blocks.append(each.fit(arrays, outputs, folds))
            names += [f"{each.describe()} {place}" for place in range(blocks[-1].shape[1])]
        self.scores_ = [LinearScores()] if self.linear else []
        for each in self.scores_:
            blocks.append(each.fit(arrays, outputs, folds))
            names += [f"a linear model's score {place}" for place in range(outputs.shape[1])]
        self.names_ = json.dumps(names)
        return pd.DataFrame(np.hstack(blocks, dtype=np.float32), X.index, copy=False)

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        arrays, added = self._arrays(X), (*self.derived_, *self.scores_)
        blocks = [super().transform(X), *(each.transform(arrays) for each in added)]
        return pd.DataFrame(np.hstack(blocks, dtype=np.float32), X.index, copy=False)

    def _arrays(self, X: pd.DataFrame) -> ColumnArrays:
        def of_kind(kind: str) -> dict[str, Any]:
            return {str(name): c for name, c in X.items() if column_kind(c) == kind}

        numbers = {str(name): values for name, values in self._numbers(X)}
        return ColumnArrays(numbers, of_kind("level"), of_kind("text"))

    def _best(self, rich: Any, arrays: ColumnArrays, outputs: Any, folds: Any) -> list[Any]:
        rows = screened_rows(len(rich))
        gains, residuals = screen(rich[rows], outputs[rows])
        # A level's columns are named for it, with a number after.
        names = map(str, json.loads(self.names_))
        sources = [n if n in arrays.numbers else n.rpartition(" ")[0] for n in names]
        merits = pd.Series(gains).groupby(sources).sum().sort_values(ascending=False, kind="stable")
        ranked = [name for name in merits.index if name not in arrays.texts]
        candidates = [each for k in self.kinds for each in _KINDS[k].candidates(arrays, ranked)]
        if not candidates:
            return []
        blocks = [each.fit(arrays, outputs, folds)[rows].astype(np.float32) for each in candidates]
        gains = screen(np.hstack([*blocks, rich[rows]]), residuals, 12)[0]
        ends = np.cumsum([0, *(block.shape[1] for block in blocks)])
        best = np.argsort(-np.add.reduceat(gains[: ends[-1]], ends[:-1]), kind="stable")
        return [candidates[place] for place in best[: self.kept]]
