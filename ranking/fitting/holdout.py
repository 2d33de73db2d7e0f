"""The user's own test rows. They are read before the search, and scored only after it."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ranking.fitting.evaluation import evaluate
from ranking.fitting.labelled_rows import LabelledRows, read_labelled_rows
from ranking.fitting.predictor import Predictor
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError


def with_holdout(
    training: TrainingData, source: Any, options: ReadOptions, settings: FitSettings
) -> TrainingData:
    """`source` may be None. A column of weights is read from the holdout too."""
    if source is None:
        return training
    table, weights = training.table, settings.sample_weight
    column = weights if isinstance(weights, str) else None
    try:
        rows = read_labelled_rows(
            source, table.layout, table.classes, options, sample_weight=column
        )
    except InputError as error:
        raise InputError(f"The holdout cannot be used. {error}") from None
    known, given = _hashes(table.features, table.target), _hashes(rows.features, rows.truth)
    # Where training rows repeat one another, so will new rows.
    if (shared := given.isin(known).mean()) > known.duplicated(keep=False).mean() + 0.1:
        note = (
            f"{shared:.0%} of the holdout's rows are also training rows, which flatters the score. "
            "Remove them from one of the two."
        )
        rows = replace(rows, notes=(*rows.notes, note))
    return replace(training, holdout=rows)


def report_on_holdout(model: Predictor, rows: LabelledRows) -> None:
    """Its score becomes the model's. The cross-validated one stays, as what had been promised."""
    found = evaluate(model, rows)
    report = replace(model.report, holdout=found, notes=(*model.report.notes, *found.notes))
    if found.score is not None:
        scores: dict[str, Any] = {
            n: getattr(found, n) for n in ("score", "low", "high", "baseline")
        }
        report = replace(report, scored_on="rows like the holdout's", random_score=None, **scores)
    model.report = report


def _hashes(features: pd.DataFrame, truth: Any) -> pd.Series:
    cells = pd.util.hash_pandas_object(features, index=False).to_numpy()
    return pd.Series(cells ^ pd.util.hash_array(truth))
