"""The highest-ranked rows of a predicted file, and any one row's reasons."""

from typing import Any

import numpy as np
import pandas as pd

from autogrd_kb.datasets.files import is_quick, local_copy
from autogrd_kb.datasets.tables import options_from_json
from autogrd_kb.fits.model_files import loaded
from autogrd_kb.fits.models import Prediction
from autogrd_kb.fits.serving import as_records
from ranking.fitting.explanation import Explainer
from ranking.fitting.labelled_rows import joined_features, stacked
from ranking.fitting.predictor import Predictor
from ranking.tables import Piece
from ranking.vocabulary.errors import InputError

TOP_ROWS = 20
COLUMNS_SHOWN = 10


class TopRows:
    """By the value, or the positive class's probability. With more classes, the first rows."""

    def __init__(self, model: Predictor) -> None:
        self._model, self.rows_seen = model, 0
        self._ranked_by: str | None = None if model.report.classes else model.layout.target
        if len(model.report.classes) == 2:
            self._ranked_by = f"probability of {model.blend.classes[1]}"
        self._cells: list[pd.DataFrame] = []
        self._features: list[pd.DataFrame] = []

    def add(self, piece: Piece, predicted: pd.DataFrame) -> None:
        best = self._best(predicted)
        self._cells.append(predicted.iloc[best].set_axis(self.rows_seen + 1 + best))
        self._features.append(piece.features.iloc[best])
        self.rows_seen += len(predicted)

    def to_json(self) -> dict[str, Any]:
        cells = pd.concat(self._cells)
        best = self._best(cells)
        cells, features = cells.iloc[best], stacked(self._features).iloc[best]
        reasons = _reasons(self._model, features) if self._model.training else [None] * len(best)
        rows = zip(cells.index.tolist(), as_records(cells), reasons, strict=True)
        return {
            "ranked_by": self._ranked_by,
            "threshold": self._model.report.threshold,
            "columns": list(cells),
            "top": [
                {"row": n, "cells": list(row.values()), "reasons": why} for n, row, why in rows
            ],
        }

    def _best(self, frame: pd.DataFrame) -> np.ndarray:
        values = frame[self._ranked_by].to_numpy() if self._ranked_by else np.zeros(len(frame))
        return np.argsort(-values, kind="stable")[:TOP_ROWS]


def reasons_of_row(prediction: Prediction, number: int) -> dict[str, Any]:
    """Rows count from 1. The top rows' reasons were stored, and a small file is read again."""
    stored = {each["row"]: each["reasons"] for each in prediction.result.get("top", ())}
    if found := stored.get(number):
        return found
    if not 1 <= number <= (prediction.rows or 0):
        raise InputError(f"The file has {prediction.rows:,} rows, and so no row {number:,}.")
    if not is_quick(prediction.source):
        raise InputError(
            "Of a file this large, only the listed rows are explained here. Send that row in a "
            "file of its own."
        )
    model, options = loaded(prediction.model), options_from_json(prediction.options)
    with local_copy(prediction.source) as path:
        features = joined_features(model.rows(path, options, warn=lambda message: None))
    return _reasons(model, features.iloc[[number - 1]])[0]


def _reasons(model: Predictor, features: pd.DataFrame) -> list[Any]:
    """For each row: the baseline, the weightiest columns with their cells, and all the others."""
    explained, found = Explainer(model).explain(features).to_numpy(), []
    labels: Any = [None] * len(features)
    if len(classes := model.report.classes) == 2:
        labels = [classes[1]] * len(features)
    elif classes:
        labels = map(str, model.blend.decide(model.output(features)))
    for (baseline, *effects), row, label in zip(
        explained.tolist(), as_records(features), labels, strict=True
    ):
        ranked = sorted(zip(row, row.values(), effects, strict=True), key=lambda c: -abs(c[2]))
        found.append(
            {
                "label": label,
                "baseline": baseline,
                "columns": ranked[:COLUMNS_SHOWN],
                "others": sum(effect for *_, effect in ranked[COLUMNS_SHOWN:]),
                "prediction": baseline + sum(effects),
            }
        )
    return found
