"""A quick booster that says which columns matter, and what is left to explain."""

import lightgbm
import numpy as np

_ROWS = 8000
_OUTPUTS = 3  # of many classes, the commonest
_SETTINGS = {
    **{"learning_rate": 0.2, "num_leaves": 15, "min_data_in_leaf": 10, "max_bin": 63},
    **{"feature_fraction_bynode": 0.5, "lambda_l2": 3, "num_threads": 1},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}


def screened_rows(count: int) -> slice:
    return slice(None, None, 1 + count // _ROWS)


def screen(X: np.ndarray, outputs: np.ndarray, rounds: int = 30) -> tuple[np.ndarray, np.ndarray]:
    """Each column's share of the gain, and the residuals of the first few `outputs`."""
    gains, residuals = np.full(X.shape[1], 1e-12), outputs[:, :_OUTPUTS].copy()
    for residual in residuals.T:
        booster = lightgbm.train(_SETTINGS, lightgbm.Dataset(X, residual), rounds)
        gains += booster.feature_importance("gain")
        residual -= booster.predict(X, num_threads=1)
    return gains / gains.sum(), residuals
