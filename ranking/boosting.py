"""XGBoost, imported in one place so that its commonest failure comes with the remedy."""

import sys

try:
    from xgboost import Booster, DMatrix, XGBClassifier, XGBRegressor, train
except ValueError as error:  # XGBoostError, when the native library cannot be loaded
    if sys.platform != "darwin":
        raise
    raise ImportError(
        "XGBoost needs the OpenMP runtime on macOS. Install it with `brew install libomp`."
    ) from error

__all__ = ["Booster", "DMatrix", "XGBClassifier", "XGBRegressor", "train"]
