"""What scikit-learn's conventions mean for a result, in a live estimator and in a tracker's log."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from ranking.results.result import SEEDS
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.tasks import Task

# Runs that differ only in these are repeats, not trials of a sweep.
SEED = re.compile(r"(^|__)(random_state|random_seed|seed)$")
_INCIDENTAL = re.compile(r"(^|__)(n_jobs|nthread|thread_count|verbose|verbosity|memory|silent)$")

# Classes that only prepare or tune another, with the parameter that holds it.
WRAPPERS = {"TransformedTargetRegressor": "regressor"} | dict.fromkeys(
    (
        *("CalibratedClassifierCV", "FixedThresholdClassifier", "TunedThresholdClassifierCV"),
        *("OneVsRestClassifier", "OneVsOneClassifier", "GridSearchCV", "RandomizedSearchCV"),
        *("HalvingGridSearchCV", "HalvingRandomSearchCV", "AnyLabels", "Calibrated"),
    ),
    "estimator",
)
# Settings that point at columns, by their positions or their names. The first have an entry each.
FOR_EACH_COLUMN = {
    *("monotone_constraints", "monotonic_cst", "feature_weights", "feature_types"),
    *("feature_contri", "max_bin_by_feature"),
}
BY_COLUMN = {
    *FOR_EACH_COLUMN,
    *("interaction_constraints", "interaction_cst", "ignored_features"),
    *("cat_features", "categorical_feature", "categorical_features"),
}
SCORED_BY_DEVIANCE = ("PoissonRegressor", "GammaRegressor", "TweedieRegressor")
_REGRESSORS = re.compile(r"Regressor$|SVR$|^(Ridge|Lasso|ElasticNet)(CV)?$")
_NEARLY_ALL = 0.8  # a halving search's last round falls short of the table by rounding


def essential(params: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: v for name, v in params.items() if not (SEED.search(name) or _INCIDENTAL.search(name))
    }


def seed_of(params: Mapping[str, Any]) -> int | None:
    """The learner's own. Where LightGBM and XGBoost are given two, `seed` wins."""
    seeds: Iterable[Any] = (params.get(name) for name in ("seed", "random_seed", "random_state"))
    whole = (int(seed) for seed in seeds if _is_whole(seed))
    return next((seed for seed in whole if seed in SEEDS), None)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())


def default_scorer(learner: str) -> str | None:
    """What `score` gives for the class of this name, if that is known."""
    if learner in SCORED_BY_DEVIANCE:
        return "d2"
    if _REGRESSORS.search(learner):
        return "r2"
    if learner.endswith(("Classifier", "SVC")) or recognise(learner, Task.CLASSIFICATION):
        return "accuracy"
    return "r2" if recognise(learner, Task.REGRESSION) else None


def halving_protocol(protocol: str, used: int | None, rows: int | None) -> str:
    """A score from a small part of the rows is compared only with others from as many."""
    if not used or not rows or used >= _NEARLY_ALL * rows:
        return protocol
    return f"{protocol or 'halving'}, on {used} rows"


def pipeline_label(steps: Iterable[str], settings: str = "") -> str:
    """The steps round a learner, and a digest that tells their settings apart but shows none.

    With no `settings`, they are a pipeline's first steps, in order and at their defaults.
    """
    return " ".join([*steps, digest(settings)])


def digest(text: str) -> str:
    return "#" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
