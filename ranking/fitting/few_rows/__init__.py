"""A blend's output for a few rows, in a fraction of the time.

For one row, pandas and scikit-learn's checks of their input cost far more than the arithmetic,
and a blend pays them for each fold of each member. Here the typed frame is unpacked once, and the
fitted steps that the catalogue uses most are applied as plain NumPy. Any other step runs as it is.
A test holds the two ways to the same output.
"""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ranking.catalogue.parts.features import column_kind
from ranking.fitting.few_rows.encoders import UnpackedRows, encoder_function
from ranking.fitting.few_rows.estimators import for_arrays
from ranking.runner.estimators import output_of

FEW_ROWS = 100  # well above this, the estimators' own vectorised code is quicker


def for_few_rows(blend: Any) -> Any:
    """A copy that shares the blend's fitted parts, and only takes their mean in another way."""
    quick = copy(blend)
    quick._mean = _MeanOfParts(blend.parts_)
    return quick


class _MeanOfParts:
    def __init__(self, parts: list[tuple[Any, list[tuple[float, Any]]]]) -> None:
        self._kinds: dict[str, str] = {}
        self._parts = []
        for encoder, models in parts:
            encode, gives_frame = encoder_function(encoder)
            self._parts.append((encode, [(s, for_arrays(m, gives_frame)) for s, m in models]))

    def __call__(self, X: pd.DataFrame, classes: int) -> np.ndarray:
        self._kinds = self._kinds or {str(name): column_kind(column) for name, column in X.items()}
        rows = UnpackedRows(X, self._kinds)
        total: Any = 0.0
        for encode, models in self._parts:
            matrix = encode(rows)
            total = total + sum(share * output_of(each, matrix, classes) for share, each in models)
        return total
