"""Predict a few rows while their sender waits.

The science is imported on first use, so that a web process starts without scikit-learn.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from autogrd_kb.datasets.tables import options_from_json
from autogrd_kb.fits.model_files import loaded
from autogrd_kb.fits.models import FittedModel
from ranking.vocabulary.errors import InputError

MAX_ROWS = 1_000
MAX_EXPLAINED_ROWS = 100


@dataclass(frozen=True)
class RowPredictions:
    model: int
    predictions: list[Any]  # a label or a value for each row
    details: list[dict[str, Any]]  # for each row, the columns of `Model.predictions`
    warnings: list[str]


@dataclass(frozen=True)
class RowExplanations:
    model: int
    explanations: list[dict[str, float]]  # for each row, the columns of `Model.explain`
    warnings: list[str]


def predict_rows(
    fitted: FittedModel,
    rows: Sequence[Mapping[str, Any]],
    keep: Sequence[str] = (),
    reasons: int = 0,
    coverage: float | None = None,
    **reading: Any,
) -> RowPredictions:
    """Nothing is stored, so whoever may see the model may ask. `reading` are `ReadOptions`."""
    from ranking.fitting.predictions import prediction_frame

    _check_count(rows, explained=bool(reasons))
    model, warnings = loaded(fitted), fitted.warnings
    if not rows:
        return RowPredictions(fitted.pk, [], [], warnings)
    (piece,) = model.rows(_frame(rows), options_from_json(reading), keep=keep, warn=warnings.append)
    details = as_records(prediction_frame(model, piece, True, coverage, reasons))
    predictions = [row[model.layout.target] for row in details]
    return RowPredictions(fitted.pk, predictions, details, warnings)


def explain_rows(
    fitted: FittedModel, rows: Sequence[Mapping[str, Any]], label: Any = None, **reading: Any
) -> RowExplanations:
    from ranking.fitting.explanation import Explainer

    _check_count(rows, explained=True)
    model, warnings = loaded(fitted), fitted.warnings
    if not rows:
        return RowExplanations(fitted.pk, [], warnings)
    (piece,) = model.rows(_frame(rows), options_from_json(reading), warn=warnings.append)
    explained = Explainer(model).explain(piece.features, label)
    return RowExplanations(fitted.pk, as_records(explained), warnings)


def as_records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """As strict JSON can hold them: a gap is None, and a date is text."""
    cells = frame.astype(object).where(frame.notna(), None).to_dict("records")
    text = json.dumps(cells, ensure_ascii=False, default=str).encode(errors="replace")
    return json.loads(text, parse_constant=lambda infinity: None)


def _check_count(rows: Sequence[Any], explained: bool) -> None:
    if len(rows) > (most := MAX_EXPLAINED_ROWS if explained else MAX_ROWS):
        raise InputError(
            f"There are {len(rows):,} rows, and the limit{' with reasons' * explained} is "
            f"{most:,}. Send them in parts, or upload them as a file."
        )


def _frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Of objects, or one gap would turn a column of long identifiers into floats."""
    return pd.DataFrame(rows, dtype=object)
