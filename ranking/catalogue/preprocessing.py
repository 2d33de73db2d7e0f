"""The steps between a user's raw frame and a model."""

from enum import Enum, auto
from typing import Any

from ranking.catalogue.libraries import compose, impute, pipeline, preprocessing, standalone
from ranking.catalogue.recipe import Recipe
from ranking.tables.table import Layout

MAX_LEVELS = 40  # rarer levels of a column share one indicator


class Numbers(Enum):
    """What a model needs done to numeric columns."""

    UNTOUCHED = auto()  # for trees that route missing values themselves
    STANDARDISED = auto()
    RANKED = auto()  # uniform quantiles: immune to skew and outliers
    SPLINES = auto()


def preprocessing_steps(numbers: Numbers, layout: Layout | None) -> list[tuple[str, Recipe]]:
    """Pipeline steps that give a dense matrix. With no layout, columns go by their dtypes."""
    levels = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    branches = []
    if layout is None or layout.numbers or layout.dates:
        selector = compose.make_column_selector(dtype_include="number")
        branches.append(("numbers", _numeric_steps(numbers), selector))
    if layout is None or layout.levels:
        branches.append(("levels", levels, compose.make_column_selector(dtype_exclude="number")))
    return [
        ("tidy", preprocessing.FunctionTransformer(standalone.tidy, **_tidy_keywords(layout))),
        ("encode", compose.ColumnTransformer(branches)),
    ]


def _numeric_steps(numbers: Numbers) -> Recipe | str:
    fill = impute.SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    match numbers:
        case Numbers.UNTOUCHED:
            return "passthrough"
        case Numbers.STANDARDISED:
            return pipeline.make_pipeline(fill, preprocessing.StandardScaler())
        case Numbers.RANKED:
            return pipeline.make_pipeline(fill, _quantiles(), preprocessing.StandardScaler())
        case Numbers.SPLINES:
            splines = preprocessing.SplineTransformer(n_knots=4, degree=2)
            return pipeline.make_pipeline(fill, preprocessing.MinMaxScaler(clip=True), splines)


def _quantiles() -> Recipe:
    return preprocessing.QuantileTransformer(n_quantiles=20, random_state=0)


def _tidy_keywords(layout: Layout | None) -> dict[str, Any]:
    if layout is None:
        return {}
    arguments = {
        "numbers": list(layout.numbers),
        "levels": list(layout.levels),
        "dates": list(layout.dates),
        "decimal": layout.decimal if layout.decimal != "." else None,
        "day_first": layout.day_first,
    }
    return {"kw_args": {name: value for name, value in arguments.items() if value}}
