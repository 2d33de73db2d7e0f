"""What is done to the typed frame's columns before a model sees them."""

from enum import StrEnum, auto

from ranking.catalogue.calls import Call
from ranking.catalogue.custom.names import parts
from ranking.catalogue.libraries import compose, impute, pipeline, plain, preprocessing, rich, views

MAX_LEVELS = 40  # rarer levels of a column share one indicator


class Columns(StrEnum):
    """Stored with a recipe, so each keeps its name and its meaning."""

    RAW = auto()  # the frame as pandas would load it, for a pipeline that prepares its own columns
    RICH = auto()  # all that a table holds, as numbers with gaps: see `parts.rich`
    # These add to the rich columns: see `VIEWS`.
    ARITHMETIC = auto()
    GROUPS = auto()
    PAIRS = auto()
    LINEAR = auto()
    ENGINEERED = auto()
    LOG_TARGET = auto()
    # The rest take numbers, dates and each column's commonest levels, and differ in the numbers.
    UNTOUCHED = auto()  # for trees that route missing values themselves
    FILLED = auto()  # as they are, with the median in their gaps
    STANDARDISED = auto()
    RANKED = auto()  # uniform quantiles: immune to skew and outliers
    SPLINES = auto()


VIEWS = {
    Columns.ARITHMETIC: views.EngineeredColumns(kinds=("arithmetic",)),
    Columns.GROUPS: views.EngineeredColumns(kinds=("groups",), kept=8),
    Columns.PAIRS: views.EngineeredColumns(kinds=("pairs",)),
    Columns.LINEAR: views.EngineeredColumns(linear=True),
    Columns.ENGINEERED: views.EngineeredColumns(
        kinds=("arithmetic", "groups", "pairs"), kept=20, linear=True
    ),
    Columns.LOG_TARGET: views.EngineeredColumns(
        kinds=("pairs",), kept=8, linear=True, log_target=True
    ),
}


def preparation(columns: Columns) -> Call:
    if columns == Columns.RAW:
        return preprocessing.FunctionTransformer(parts.as_loaded, feature_names_out="one-to-one")
    if columns == Columns.RICH:
        return rich.RichColumns()
    if columns in VIEWS:
        return VIEWS[columns]
    levels = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    branches = [
        ("numbers", _numeric_steps(columns), compose.make_column_selector(dtype_include="number")),
        ("levels", levels, compose.make_column_selector(dtype_exclude="number")),
    ]
    return pipeline.make_pipeline(plain.PlainColumns(), compose.ColumnTransformer(branches))


def _numeric_steps(columns: Columns) -> Call | str:
    fill = impute.SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    match columns:
        case Columns.FILLED:
            return fill
        case Columns.STANDARDISED:
            return pipeline.make_pipeline(fill, preprocessing.StandardScaler())
        case Columns.RANKED:
            ranks = preprocessing.QuantileTransformer(n_quantiles=20, random_state=0)
            return pipeline.make_pipeline(fill, ranks, preprocessing.StandardScaler())
        case Columns.SPLINES:
            splines = preprocessing.SplineTransformer(n_knots=4, degree=2)
            return pipeline.make_pipeline(fill, preprocessing.MinMaxScaler(clip=True), splines)
    return "passthrough"
