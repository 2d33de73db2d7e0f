"""What a worker does with a model and an uploaded file: predict, evaluate, or look for drift."""

import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from django.core.files import File

from autogrd_kb.datasets.files import local_copy
from autogrd_kb.datasets.tables import options_from_json
from autogrd_kb.fits.model_files import load
from autogrd_kb.fits.models import FitState, Prediction, PredictionKind, keep
from autogrd_kb.fits.predictions import MAX_EXPLAINED_FILE_ROWS
from autogrd_kb.fits.reasons import TopRows
from autogrd_kb.jobs.attempt import Attempt
from ranking.fitting.drift import drift
from ranking.fitting.evaluation import evaluate
from ranking.fitting.labelled_rows import joined_features
from ranking.fitting.predictions import prediction_frame, write_frames
from ranking.fitting.predictor import Predictor
from ranking.tables import Piece
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_EXPLAINED_AT_ONCE = 200  # between them, the job shows its progress and can be cancelled


def answer(attempt: Attempt, prediction: Prediction) -> None:
    model, prediction.warnings = load(prediction.model), prediction.model.warnings
    tables = {
        PredictionKind.PREDICT: _predictions,
        PredictionKind.EVALUATE: _evaluation,
        PredictionKind.DRIFT: _drift,
    }[PredictionKind(prediction.kind)]
    with local_copy(prediction.source) as path, tempfile.TemporaryFile() as file:
        for _ in write_frames(model, tables(model, prediction, path), file, for_spreadsheets=True):
            attempt.report(f"{prediction.rows:,} rows", 0)
        keep(prediction.file, File(file))
    prediction.state = FitState.READY
    with attempt.writing():
        prediction.save()


def _predictions(model: Predictor, prediction: Prediction, path: Path) -> Iterator[pd.DataFrame]:
    warn, top = prediction.warnings.append, TopRows(model)
    pieces = model.rows(path, *_reading(prediction), keep=prediction.kept_columns, warn=warn)
    for piece in _in_small_pieces(pieces) if prediction.reasons else pieces:
        frame = prediction_frame(model, piece, True, prediction.coverage, prediction.reasons)
        top.add(piece, frame)
        prediction.rows = top.rows_seen
        yield frame
    prediction.result = top.to_json()


def _evaluation(model: Predictor, prediction: Prediction, path: Path) -> Iterator[pd.DataFrame]:
    """With the drift, which is the first thing to ask about when a score has fallen."""
    rows = model.labelled_rows(path, *_reading(prediction), warn=prediction.warnings.append)
    score = evaluate(model, rows)
    moved = drift(model, rows.features) if model.training else ()
    prediction.rows = score.rows
    prediction.result = {"score": asdict(score), "drift": [asdict(each) for each in moved]}
    yield pd.DataFrame(score.metrics.items(), columns=["metric", "value"])


def _drift(model: Predictor, prediction: Prediction, path: Path) -> Iterator[pd.DataFrame]:
    # The reader's warnings about single columns would only repeat the answer.
    features = joined_features(model.rows(path, *_reading(prediction), warn=lambda message: None))
    prediction.rows = len(features)
    prediction.result = {"drift": [asdict(each) for each in drift(model, features)]}
    yield pd.DataFrame(prediction.result["drift"])


def _reading(prediction: Prediction) -> tuple[Any, Limits]:
    return options_from_json(prediction.options), Limits.from_environment()


def _in_small_pieces(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """All are read first, so that too many rows are refused before any is explained."""
    read, rows = [], 0
    for piece in pieces:
        read.append(piece)
        if (rows := rows + len(piece.features)) > MAX_EXPLAINED_FILE_ROWS:
            raise InputError(
                f"Reasons are given for at most {MAX_EXPLAINED_FILE_ROWS:,} rows of a file. Send "
                "fewer, or download the model and run `autogrd predict --reasons 3`."
            )
    for piece in read:
        for start in range(0, len(piece.features) or 1, _EXPLAINED_AT_ONCE):
            part = slice(start, start + _EXPLAINED_AT_ONCE)
            yield Piece(
                piece.features.iloc[part], None if piece.keys is None else piece.keys.iloc[part]
            )
