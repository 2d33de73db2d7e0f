"""The first step of the plain preparations."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ranking.catalogue.parts.features import plain_columns


class PlainColumns(TransformerMixin, BaseEstimator):
    """The typed frame as numbers and levels. It learns nothing but the names of its output."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.names_ = list(plain_columns(X.iloc[:0]))
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return plain_columns(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self.names_, object)
