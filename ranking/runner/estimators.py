"""Fitting an estimator, and asking it. The engine and a model's code both do it this way."""

from copy import deepcopy
from typing import Any

import numpy as np

from ranking.catalogue.parts.early_stopping import EarlyStopping
from ranking.catalogue.parts.rescaling import Rescaled, safe_scale
from ranking.catalogue.parts.weights import weight_keywords


def fitted_copy(model: Any, X: Any, y: np.ndarray, weights: Any, **more: Any) -> Any:
    """A fitted copy of the unfitted `model`, seeded wherever it was left to chance."""
    model = deepcopy(model)  # `clone` refuses a CatBoost with a list among its settings
    unseeded = [k for k, v in model.get_params().items() if "random_state" in k and v is None]
    model.set_params(**dict.fromkeys(unseeded, 0))
    # A booster of ours scales the target itself.
    if y.dtype.kind == "f" and safe_scale(y) != (0, 1) and not isinstance(model, EarlyStopping):
        model = Rescaled(model)
    model.fit(X, y, **weight_keywords(model, weights), **more)
    return model


def output_of(model: Any, X: Any, classes: int) -> np.ndarray:
    """Values, or the probability of each class, also of one that the model never met."""
    if not classes:
        return np.asarray(model.predict(X), float).ravel()
    output = np.zeros((X.shape[0], classes))
    if hasattr(model, "predict_proba"):
        output[:, np.asarray(model.classes_, int)] = model.predict_proba(X)
    else:
        output[np.arange(len(output)), np.asarray(model.predict(X), int).ravel()] = 1
    return output
