"""What a model's short code imports: see `Model.code`. Later releases keep these names."""

from importlib import import_module
from typing import Any

from ranking.catalogue import columns
from ranking.catalogue.calls import build
from ranking.catalogue.custom.parts import as_loaded, with_output
from ranking.catalogue.parts.averaging import AveragedClassifier, AveragedRegressor
from ranking.catalogue.parts.boosting import (
    BoostedClassifier,
    BoostedRegressor,
    LogBoostedRegressor,
)
from ranking.catalogue.parts.features import plain_columns
from ranking.catalogue.parts.kernel import LaplaceClassifier, LaplaceRegressor
from ranking.catalogue.parts.labels import AnyLabels, Calibrated, PLSDiscriminant
from ranking.catalogue.parts.penalties import lasso_logistic, tuned_elastic_net
from ranking.catalogue.parts.plain import PlainColumns
from ranking.catalogue.parts.rescaling import Rescaled
from ranking.catalogue.parts.rich import RichColumns
from ranking.catalogue.parts.views import EngineeredColumns
from ranking.catalogue.pipeline import Parser, TablePipeline
from ranking.fitting.blend import BlendedClassifier, BlendedRegressor, Member
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.parser import ByGroup, ByTime, as_frame, find_renamed
from ranking.tables.cells.spelling import AsCode, AsLevel, AsText

__all__ = [
    "AnyLabels",
    "AsCode",
    "AsDate",
    "AsFlag",
    "AsLevel",
    "AsNumber",
    "AsSeconds",
    "AsText",
    "AveragedClassifier",
    "AveragedRegressor",
    "BlendedClassifier",
    "BlendedRegressor",
    "BoostedClassifier",
    "BoostedRegressor",
    "ByGroup",
    "ByTime",
    "Calibrated",
    "EngineeredColumns",
    "LaplaceClassifier",
    "LaplaceRegressor",
    "LogBoostedRegressor",
    "Member",
    "PLSDiscriminant",
    "Parser",
    "PlainColumns",
    "Rescaled",
    "RichColumns",
    "TablePipeline",
    "as_frame",
    "as_loaded",
    "find_renamed",
    "lasso_logistic",
    "plain_columns",
    "preparation",
    "tuned_elastic_net",
    "with_output",
]


def preparation(name: str) -> Any:
    """A transformer for the columns, by a name in `Columns`, such as "standardised"."""
    return build(columns.preparation(columns.Columns(name)))


def __getattr__(name: str) -> Any:
    if name not in ("CatBoostedClassifier", "CatBoostedRegressor"):  # CatBoost is optional
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("ranking.catalogue.parts.cat_boosting"), name)
