"""How a table's columns are prepared for an estimator that is rebuilt from a result."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ranking.catalogue.calls import Call, Name
from ranking.catalogue.columns import Columns
from ranking.catalogue.custom.parameters import DIGEST
from ranking.catalogue.libraries import pipeline
from ranking.catalogue.recipe import Recipe
from ranking.results.scikit_learn import BY_COLUMN, FOR_EACH_COLUMN, pipeline_label
from ranking.tables.table import Layout
from ranking.vocabulary.errors import InputError

_BOOSTERS = ("xgboost", "xgboost-rf", "lightgbm", "catboost", "hist-gradient-boosting")
_ACCEPT_MISSING = (*_BOOSTERS, "decision-tree", "random-forest", "extra-trees", "extra-tree")
# Steps that take any matrix of numbers, and that their names alone describe at their defaults.
_PLAIN_STEPS = {
    name: Name(f"sklearn.{module}", name)
    for module, names in {
        "preprocessing": "StandardScaler MinMaxScaler MaxAbsScaler RobustScaler Normalizer "
        "PowerTransformer PolynomialFeatures SplineTransformer",
        "impute": "SimpleImputer KNNImputer",
        "decomposition": "PCA",
    }.items()
    for name in names.split()
}
_REFUSED_IN_NAMES = re.compile(r'[\[\]{}":,<]')  # by LightGBM or XGBoost


def steps_before(label: Any) -> list[Call]:
    """The steps that a result's `pipeline` parameter stands for."""
    if label is None:
        return []
    names = DIGEST.sub("", str(label)).split()
    if label != pipeline_label(names) or not _PLAIN_STEPS.keys() >= set(names):
        raise InputError(f"it was scored behind steps of its own ({', '.join(names)})")
    return [_PLAIN_STEPS[name]() for name in names]


def behind_steps(library: str, model: Call, steps: list[Call]) -> Recipe:
    fills_gaps = any(step.maker.module == "sklearn.impute" for step in steps)
    keeps_gaps = all(step.maker.name.endswith("Scaler") for step in steps)
    takes_gaps = fills_gaps or (keeps_gaps and library in _ACCEPT_MISSING)
    columns = Columns.UNTOUCHED if takes_gaps else Columns.FILLED
    return Recipe(pipeline.make_pipeline(*steps, model), columns)


def prepared(library: str, model: Call, raw_columns: bool, layout: Layout | None) -> Recipe:
    """The columns as they are, if it was run so and can take them. Else as in the catalogue."""
    if by_column := {k: v for k, v in model.keywords.items() if k in BY_COLUMN and _picks(v)}:
        return _with_columns_in_place(library, model, by_column, layout)
    if raw_columns and (layout is None or len(layout.numbers) == len(layout.features)):
        return Recipe(model, Columns.UNTOUCHED if library in _ACCEPT_MISSING else Columns.FILLED)
    takes_levels = library == "lightgbm" or model.keywords.get("enable_categorical")
    if raw_columns and takes_levels and layout and _boosters_take(layout):
        return Recipe(model, Columns.RAW)
    if library in _BOOSTERS:
        return Recipe(model, Columns.RICH)
    return Recipe(model, Columns.UNTOUCHED if library in _ACCEPT_MISSING else Columns.STANDARDISED)


def _with_columns_in_place(
    library: str, model: Call, by_column: Mapping[str, Any], layout: Layout | None
) -> Recipe:
    """Encoding would move the columns that these settings point at."""
    if layout is not None:
        for name, value in by_column.items():
            _check_length(library, name, value, layout)
        if len(layout.numbers) == len(layout.features) and not _boosters_take(layout):
            return Recipe(model, Columns.UNTOUCHED)  # the same numbers, without their names
        if not _boosters_take(layout) or (layout.levels and library not in _BOOSTERS):
            raise InputError(
                f"its `{next(iter(by_column))}` points at columns that its author had encoded"
            )
    settings = dict(model.keywords)
    if library.startswith("xgboost") and (layout is None or layout.levels):
        settings["enable_categorical"] = True
    if library == "catboost" and layout and layout.levels:
        settings.setdefault("cat_features", layout.levels)
        settings["cat_features"] = tuple(settings["cat_features"])  # `clone` refuses its list
    return Recipe(replace(model, keywords=settings), Columns.RAW)


def _check_length(library: str, name: str, value: Any, layout: Layout) -> None:
    if isinstance(value, str) and ":" not in value:
        value = value.split(",")
    if name in FOR_EACH_COLUMN and isinstance(value, list | tuple):
        count, may_be_short = len(layout.features), library.startswith(("xgboost", "catboost"))
        if len(value) > count or (len(value) < count and not may_be_short):
            raise InputError(f"its `{name}` lists {len(value)} columns, and the table has {count}")


def _picks(value: Any) -> bool:
    return bool(value) and value not in ("auto", "from_dtype", "pairwise", "no_interactions")


def _boosters_take(layout: Layout) -> bool:
    has_plain_names = not any(map(_REFUSED_IN_NAMES.search, layout.features))
    return has_plain_names and not (layout.dates or layout.texts)
