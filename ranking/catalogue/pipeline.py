"""The parser as a scikit-learn step, and the pipeline that reads the target as well.

These are pasted into snippets, and users' pickles name them.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from ranking.catalogue.parts.weights import weight_keywords
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsNumber, AsSeconds
from ranking.tables.cells.parser import as_frame, as_spelled, loose_matches, parse, warn_of_misfits
from ranking.tables.cells.spelling import AsLevel, Spelling, text_of


class Parser(TransformerMixin, BaseEstimator):
    """Takes the named columns from any frame, and reads their cells as they are spelled."""

    def __init__(
        self, columns: Any = None, target: Any = None, rows: Any = None, finder: Any = None
    ) -> None:
        self.columns = columns
        self.target = target
        self.rows = rows
        self.finder = finder

    def fit(self, X: Any, y: Any = None) -> Self:
        self.columns_ = self.columns
        frame = self._named(X, list(self.columns_))
        self.feature_names_in_ = np.array(frame.columns, object)
        self.n_features_in_ = len(self.feature_names_in_)
        self.levels_ = {
            name: pd.Series(how.read(frame[name])).value_counts().index.tolist()
            for name, how in self.columns_.items()
            if name in frame and isinstance(how.read(frame[name].iloc[:1]), pd.Categorical)
        }
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = self._named(X, self.feature_names_in_)
        frame = self.finder(frame, self.columns_) if self.finder else frame
        spellings, rows = as_spelled(frame, self.columns_), self.rows
        if rows:
            how = as_spelled(frame, {rows.column: rows.spelling})[rows.column]
            rows = replace(rows, spelling=how)
        typed = parse(frame, spellings, rows)
        warn_of_misfits(frame, spellings, typed)
        for name, levels in getattr(self, "levels_", {}).items():  # release 1.1 pickled none
            if found := loose_matches(typed[name].cat.categories, levels):
                typed[name] = typed[name].astype(object).replace(found).astype("category")
        return typed

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(list(self.columns_), object)

    def _named(self, X: Any, names: Any) -> pd.DataFrame:
        frame = as_frame(X)
        bare = isinstance(X, np.ndarray) and not X.dtype.names and frame.shape[1] == len(names)
        if bare:
            return frame.set_axis(names, axis=1)
        found = loose_matches(frame.columns, names)
        return frame.rename(columns={c: name for c, name in found.items() if name not in frame})


class DtypeParser(Parser):
    """For a table that was never read: a column's dtype tells what it holds."""

    def fit(self, X: Any, y: Any = None) -> Self:
        kinds = {"i": AsNumber, "u": AsNumber, "f": AsNumber, "m": AsSeconds, "M": AsDate}
        dtypes = as_frame(X).dtypes.iloc[: np.shape(X)[1]]
        self.columns_ = {name: kinds.get(dtype.kind, AsLevel)() for name, dtype in dtypes.items()}
        self.feature_names_in_, self.n_features_in_ = self.get_feature_names_out(), len(dtypes)
        return self


class TablePipeline(Pipeline):
    """Reads the target as its first step spells it, and leaves out the rows that have none."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        if y is None:
            return super().fit(X, **params)
        if not get_config()["enable_metadata_routing"]:
            params |= weight_keywords(self, sample_weight)
        elif sample_weight is not None:
            params["sample_weight"] = sample_weight
        check_consistent_length(X, y, sample_weight)
        rows, y = self.labelled(y)
        self.labels_ = None
        if is_classifier(self) and pd.api.types.infer_dtype(y) not in (
            "string",
            "integer",
            "boolean",
        ):
            y, self.labels_ = pd.factorize(y, sort=True)  # scikit-learn refuses the class 0.5
        for key in [key for key in params if key.endswith("sample_weight")]:
            params[key] = np.asarray(params[key])[rows]
        return super().fit(X if rows.all() else _safe_indexing(X, rows), y, **params)

    def labelled(self, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Which rows have a target; and its numbers, or each class as `y` mostly writes it."""
        given, values = self._read(y)
        if not (rows := values.notna().to_numpy()).any():
            raise ValueError("No row has a target that can be read. Check that y is that column.")
        if is_regressor(self) or (values is not given and values.dtype.kind == "f"):
            return rows, values[rows].to_numpy(float)
        if pd.api.types.infer_dtype(given) in ("mixed", "mixed-integer"):  # such as 1, 2 and "3+"
            given = given.map(text_of, na_action="ignore")
        given = given.astype(object).where(given.notna(), values.astype(object))[rows]
        codes = pd.factorize(values[rows])[0]
        usual = [labels.value_counts().index[0] for _, labels in given.groupby(codes)]
        return rows, pd.Series(usual, dtype=object).infer_objects().to_numpy()[codes]

    def predict(self, X: Any, **params: Any) -> np.ndarray:
        predicted, labels = super().predict(X, **params), getattr(self, "labels_", None)
        return predicted if labels is None else labels[predicted]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> float:
        rows, y = self.labelled(y)
        X = X if rows.all() else _safe_indexing(X, rows)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        if not is_classifier(self):
            return super().score(X, y, weights, **params)
        true, predicted = (np.asarray(self._read(each)[1]) for each in (y, self.predict(X)))
        return float(np.average(true == predicted, weights=weights))

    @property
    def classes_(self) -> np.ndarray:
        labels = getattr(self, "labels_", None)
        return super().classes_ if labels is None else labels

    def _read(self, y: Any) -> tuple[pd.Series, pd.Series]:
        given = pd.Series(np.asarray(y, object if isinstance(y, list) else None).reshape(len(y)))
        spelling: Spelling | None = getattr(self[0], "target", None)
        if spelling is None:
            return given, given
        return given, pd.Series(as_spelled({"y": given}, {"y": spelling})["y"].read(given))
