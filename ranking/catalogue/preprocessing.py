"""The steps between a user's raw frame and a model."""

from enum import Enum, auto
from typing import Any

from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
)

from ranking.catalogue.standalone import tidy
from ranking.tables.table import Layout

MAX_LEVELS = 40  # rarer levels of a column share one indicator


class Numbers(Enum):
    """What a model needs done to numeric columns."""

    UNTOUCHED = auto()  # for trees that route missing values themselves
    STANDARDISED = auto()
    RANKED = auto()  # uniform quantiles: immune to skew and outliers
    SPLINES = auto()


def preprocessing_steps(numbers: Numbers, layout: Layout | None) -> list[tuple[str, Any]]:
    """Pipeline steps that give a dense matrix. With no layout, columns go by their dtypes."""
    levels = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    branches = []
    if layout is None or layout.numbers or layout.dates:
        selector = make_column_selector(dtype_include="number")
        branches.append(("numbers", _numeric_steps(numbers), selector))
    if layout is None or layout.levels:
        branches.append(("levels", levels, make_column_selector(dtype_exclude="number")))
    return [
        ("tidy", FunctionTransformer(tidy, kw_args=_tidy_arguments(layout))),
        ("encode", ColumnTransformer(branches)),
    ]


def _numeric_steps(numbers: Numbers) -> Any:
    fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    match numbers:
        case Numbers.UNTOUCHED:
            return "passthrough"
        case Numbers.STANDARDISED:
            return make_pipeline(fill, StandardScaler())
        case Numbers.RANKED:
            return make_pipeline(fill, _quantiles(), StandardScaler())
        case Numbers.SPLINES:
            splines = SplineTransformer(n_knots=4, degree=2)
            return make_pipeline(fill, MinMaxScaler(clip=True), splines)


def _quantiles() -> QuantileTransformer:
    return QuantileTransformer(n_quantiles=20, random_state=0)


def _tidy_arguments(layout: Layout | None) -> dict[str, Any] | None:
    if layout is None:
        return None
    arguments = {
        "numbers": list(layout.numbers),
        "levels": list(layout.levels),
        "dates": list(layout.dates),
        "decimal": layout.decimal if layout.decimal != "." else None,
        "day_first": layout.day_first,
    }
    return {name: value for name, value in arguments.items() if value}
