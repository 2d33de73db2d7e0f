"""The entries for large and messy tables. They use many levels, dates and free text."""

from dataclasses import replace

from ranking.catalogue.calls import Call, Name
from ranking.catalogue.columns import Columns
from ranking.catalogue.configuration import BOOSTED_CLASSES, Configuration
from ranking.catalogue.libraries import (
    averaging,
    boosting,
    cat_boosting,
    impute,
    linear_model,
    pipeline,
    preprocessing,
)
from ranking.catalogue.recipe import Abilities

EVERY_LOSS = ("squared_log", "pinball", "deviance")
SMOOTH = {"num_leaves": 12, "extra_trees": True, "learning_rate": 0.07, "min_child_samples": 5}
DEEP = {"num_leaves": 96, "min_child_samples": 5, "colsample_bynode": 0.5, "learning_rate": 0.06}


def _additive(family: str, library: str, model: Call) -> Configuration:
    curves = pipeline.make_pipeline(
        preprocessing.QuantileTransformer(n_quantiles=20, random_state=0),
        preprocessing.SplineTransformer(n_knots=4, degree=2, include_bias=False),
    )
    lines = preprocessing.MinMaxScaler(feature_range=(0, 4), clip=True)
    fill = impute.SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    return Configuration(
        "additive-rich",
        family,
        library,
        "One smooth curve for each column, with categories, dates and text as numbers.",
        pipeline.make_pipeline(fill, pipeline.make_union(curves, lines), model),
        Columns.RICH,
        ("additive-rich",),
        interpretable=True,
        max_features=1000,
    )


def _boosted(
    name: str,
    description: str,
    booster: Call,
    probes: tuple[str, ...] = ("boosting-rich",),
    max_classes: int = BOOSTED_CLASSES,
    losses: tuple[str, ...] = EVERY_LOSS,
) -> tuple[Configuration, Configuration]:
    """The mean of five boosters, and one of them alone."""
    classifies = booster.maker.name.endswith("Classifier")
    model = (averaging.AveragedClassifier if classifies else averaging.AveragedRegressor)(booster)
    library = name.partition("-")[0]
    averaged = Configuration(
        name, "boosting", library, description, model, Columns.RICH, probes, max_classes=max_classes
    )
    return averaged, replace(
        averaged,
        name=f"{name.removesuffix('-averaged')}-single",
        description=f"One of the five boosters of {name}, stopped early.",
        model=booster.maker(**booster.keywords, validation_fraction=0.1),
        abilities=Abilities(early_stopping=True, losses=losses, monotone=library == "lightgbm"),
        averaged_as=name,
    )


def _for_either_task(lightgbm: Name, catboost: Name) -> tuple[Configuration, ...]:
    return (
        *_boosted(
            "lightgbm-averaged",
            "The mean of five LightGBMs, each stopped early, on categories, dates and text too.",
            lightgbm(num_leaves=31),
        ),
        *_boosted(
            "lightgbm-smooth",
            "Five LightGBMs with small trees and random cuts, for a weak or smooth signal.",
            lightgbm(**SMOOTH),
            ("boosting-rich", "additive-rich"),
        ),
        *_boosted(
            "lightgbm-deep",
            "Five LightGBMs with large trees, for many rows and little noise.",
            lightgbm(**DEEP),
            max_classes=10,
        ),
        *_boosted(
            "catboost-averaged",
            "The mean of five CatBoosts, each stopped early, on categories, dates and text too.",
            catboost(depth=6),
            max_classes=2,  # with more, it costs ten times what LightGBM does
            losses=(),
        ),
    )


RICH_CLASSIFIERS = (
    *_for_either_task(boosting.BoostedClassifier, cat_boosting.CatBoostedClassifier),
    *_boosted(
        "lightgbm-balanced",
        "Five LightGBMs whose verdicts weigh every class the same, for rare classes.",
        boosting.BoostedClassifier(loss="balanced", num_leaves=8, learning_rate=0.08),
    ),
    _additive(
        "adaptive-splines",
        "logistic-regression",
        linear_model.LogisticRegression(C=0.3, max_iter=200, tol=1e-3),
    ),
)
RICH_REGRESSORS = (
    *_for_either_task(boosting.BoostedRegressor, cat_boosting.CatBoostedRegressor),
    *_boosted(
        "lightgbm-tweedie",
        "Five LightGBMs under the Tweedie loss, for prices, counts and long tails.",
        boosting.BoostedRegressor(loss="tweedie", num_leaves=24, learning_rate=0.06),
        losses=(),
    ),
    _additive("linear", "ridge", linear_model.Ridge(alpha=5.0)),
)
