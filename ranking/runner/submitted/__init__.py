"""Scores from out-of-fold predictions that a user made elsewhere, on the table's own folds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.results.problems import FieldError
from ranking.results.result import Result, Status
from ranking.results.standings import protocol_key
from ranking.runner.folds import folds_of
from ranking.runner.out_of_fold import OutOfFold
from ranking.runner.run import Run
from ranking.runner.submitted.columns import class_outputs, numbers, require
from ranking.runner.submitted.frames import predictions_frame
from ranking.tables.table import Table
from ranking.vocabulary.errors import InputError


def results_of(run: Result, predictions: Any, table: Table) -> list[Result]:
    """A copy of `run` for each metric that the predictions give. `table` has every row.

    `predictions` are an array, a frame or a file's `Path`, with a row for each of the table's.
    """
    if run.metric or run.value is not None or run.folds or run.status != Status.OK:
        raise FieldError(
            "predictions",
            "Every metric is computed from the predictions. Leave out the metric and its scores.",
        )
    if run.supersedes:
        raise FieldError("supersedes", "Predictions give several results. Retract the old ones.")
    splitter = folds_of(table)
    if run.protocol and protocol_key(run.protocol) != protocol_key(splitter.protocol):
        raise FieldError(
            "protocol",
            f"Predictions are scored on this dataset's own folds, {splitter.protocol!r}, not "
            f"{run.protocol!r}. Predict on those, which `client.splitter` gives.",
        )
    try:
        held_out = predictions_frame(predictions, table).iloc[
            table.positions[splitter.held_rows()[0]]
        ]
        output, has_probabilities = _output(held_out, table)
    except InputError as error:
        raise FieldError("predictions", str(error)) from None
    found = OutOfFold.of(splitter, table.target, output, has_probabilities=has_probabilities)
    return [
        replace(run, metric=each.metric, value=each.value, folds=each.folds, protocol=each.protocol)
        for each in Run.of(run.algorithm, found).results("", table.task, splitter.protocol)
    ]


def _output(held_out: pd.DataFrame, table: Table) -> tuple[np.ndarray, bool]:
    require(held_out.notna().any(axis=1), "has no prediction, but a fold holds it out")
    if table.classes:
        return class_outputs(held_out, table)
    if "prediction" not in held_out and held_out.shape[1] > 1:
        raise InputError(
            f"The predictions have {held_out.shape[1]:,} columns. For regression give one, or "
            "name it 'prediction'."
        )
    return numbers(held_out.get("prediction", held_out.iloc[:, 0])), True
