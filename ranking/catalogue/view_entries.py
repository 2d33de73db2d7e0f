"""The entries that see a table differently, and so add to a blend what one more booster cannot.

The starter pack knows them by what they added to blends, and not by scores of their own.
"""

from dataclasses import replace
from typing import Any

from ranking.catalogue.calls import Call, Name
from ranking.catalogue.columns import Columns
from ranking.catalogue.configuration import Configuration
from ranking.catalogue.libraries import boosting, kernel
from ranking.catalogue.recipe import Abilities
from ranking.catalogue.rich_entries import EVERY_LOSS, SMOOTH

_LIMITS: dict[str, Any] = {"max_rows": 250_000, "max_features": 300, "max_classes": 10}


def _boosted(name: str, description: str, columns: Columns, booster: Call) -> Configuration:
    # Trees cannot start from a linear fit under a deviance, whose raw score is a logarithm.
    starts = booster.keywords.get("from_scores")
    losses = tuple(loss for loss in EVERY_LOSS if not (starts and loss == "deviance"))
    return Configuration(
        name,
        "boosting",
        "lightgbm",
        description,
        booster.maker(**booster.keywords, validation_fraction=0.1),
        columns,
        ("boosting-rich",),
        **_LIMITS,
        abilities=Abilities(early_stopping=True, losses=losses),
    )


def _for_either_task(
    lightgbm: Name, ridge: Name, family: str, library: str
) -> tuple[Configuration, ...]:
    return (
        _boosted(
            "lightgbm-on-derived",
            "LightGBM on the best derived columns of every kind, starting from a linear model.",
            Columns.ENGINEERED,
            lightgbm(from_scores=True),
        ),
        _boosted(
            "lightgbm-on-derived-smooth",
            "As lightgbm-on-derived, with small trees and random cuts.",
            Columns.ENGINEERED,
            lightgbm(from_scores=True, **SMOOTH),
        ),
        _boosted(
            "lightgbm-from-linear",
            "Small trees that correct a ridge model of all categories, curves, words and letters.",
            Columns.LINEAR,
            lightgbm(from_scores=True, **SMOOTH),
        ),
        _boosted(
            "lightgbm-on-ratios",
            "LightGBM with the best sums, differences, products and ratios of two numbers.",
            Columns.ARITHMETIC,
            lightgbm(),
        ),
        _boosted(
            "lightgbm-on-group-means",
            "LightGBM with each number's mean within a category, and its distance from it.",
            Columns.GROUPS,
            lightgbm(),
        ),
        _boosted(
            "lightgbm-on-pairs",
            "LightGBM with the target's mean for pairs of columns, and for numbers as categories.",
            Columns.PAIRS,
            lightgbm(),
        ),
        Configuration(
            "laplace-on-derived",
            family,
            library,
            "Ridge regression with a Laplace kernel, on engineered columns scaled by importance.",
            ridge(),
            Columns.ENGINEERED,
            ("kernel-approximate",),
            **_LIMITS,
        ),
    )


VIEW_CLASSIFIERS = _for_either_task(
    boosting.BoostedClassifier, kernel.LaplaceClassifier, "other", "logistic-regression"
)
VIEW_REGRESSORS = (
    *_for_either_task(
        boosting.BoostedRegressor, kernel.LaplaceRegressor, "gaussian-process", "kernel-ridge"
    ),
    replace(
        _boosted(
            "lightgbm-on-log-scale",
            "LightGBM on the logarithm of a skewed target, scaled back to its mean.",
            Columns.LOG_TARGET,
            boosting.LogBoostedRegressor(from_scores=True),
        ),
        abilities=Abilities(early_stopping=True),
    ),
)
