"""A fitted model as a user holds it: predictions, what the fit found, its code and its file."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autogrd.fitting.summary import summary_html, summary_text
from autogrd.options import ReadKeywords, check_keywords, listed, reading_from
from ranking.fitting import storage
from ranking.fitting.predictions import joined, prediction_frame
from ranking.fitting.predictor import Predictor
from ranking.fitting.report import LeaderboardRow
from ranking.tables import Piece, ReadOptions
from ranking.vocabulary.errors import InputError


class Model:
    """The best model that was found for a table. Print it to see what it is, and how good.

    `score` is what to expect of `metric` on new rows, between `low` and `high`.
    """

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, report = predictor, predictor.report
        self.task, self.metric, self.target = report.task, report.metric, predictor.layout.target
        self.score, self.low, self.high = report.score, report.low, report.high
        self.threshold, self.notes = report.threshold, report.notes
        self.feature_names_in_ = np.array(list(predictor.layout.features), object)
        self.classes_ = predictor.blend.classes_ if report.classes else None

    def predict(self, frame_or_path: Any, **reading: Unpack[ReadKeywords]) -> np.ndarray:
        """A label or a value for each row. Columns are found by name, and others are ignored."""
        empty = np.empty(0) if self.classes_ is None else self.classes_[:0]
        return np.concatenate(
            [empty, *map(self._predictor.blend.predict, self._features(frame_or_path, reading))]
        )

    def predict_proba(self, frame_or_path: Any, **reading: Unpack[ReadKeywords]) -> np.ndarray:
        """A row for each row, and a column for each of `classes_`."""
        if self.classes_ is None:
            raise InputError(
                "This is a regression model, so it has no probabilities. Use `predict`, or fit "
                "again with task='classification'."
            )
        pieces = map(self._predictor.blend.predict_proba, self._features(frame_or_path, reading))
        return np.concatenate([np.empty((0, len(self.classes_))), *pieces])

    def predictions(
        self, rows: Any, keep: str | Sequence[str] | None = None, **reading: Unpack[ReadKeywords]
    ) -> pd.DataFrame:
        """The identifier columns and `keep`, the prediction, and each class's probability.

        A frame's index is kept. A file without identifiers gets a column with each row's `line`.
        """
        pieces = self._pieces(rows, reading, listed(keep) or ())
        frames = (prediction_frame(self._predictor, piece, probabilities=True) for piece in pieces)
        return joined(frames, self.target, isinstance(rows, str | os.PathLike))

    @property
    def leaderboard(self) -> pd.DataFrame:
        """Each algorithm that was tried, best first. Those with a weight make up the model."""
        entries = map(asdict, self._predictor.report.leaderboard)
        frame = pd.DataFrame(entries, columns=[field.name for field in fields(LeaderboardRow)])
        return frame.astype(dict.fromkeys(["score", "low", "high"], float))

    @property
    def out_of_fold(self) -> pd.DataFrame:
        """For each training row that was held out, what the model predicted without it.

        The index is the frame's own if that was of whole numbers, and otherwise the row's position.
        """
        return self._predictor.out_of_fold_frame()

    @property
    def importance(self) -> pd.Series:
        """For each column, how much the score worsens on held-out rows when it is shuffled."""
        found = dict(self._predictor.full_report().importance)
        return pd.Series(found, name="importance", dtype=float).rename_axis("column")

    def code(self) -> str:
        """Python that builds the same model without this package, and without the search."""
        return self._predictor.code

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, for `autogrd.load`. It holds no pickle."""
        storage.save(self._predictor, Path(path).expanduser())

    def to_json(self) -> dict[str, Any]:
        """Everything that the fit found, in the form of the API's `report`."""
        return asdict(self._predictor.full_report())

    def __repr__(self) -> str:
        return summary_text(self._predictor.report, self.target)

    def _repr_html_(self) -> str:
        return summary_html(self._predictor.full_report(), self.target)

    def _pieces(
        self, source: Any, reading: ReadKeywords, keep: Sequence[str] | None = None
    ) -> Iterator[Piece]:
        check_keywords(reading, ReadKeywords)
        options = ReadOptions(**reading_from(None, None, reading))
        return self._predictor.rows(source, options, keep=keep)

    def _features(self, source: Any, reading: ReadKeywords) -> Iterator[pd.DataFrame]:
        return (piece.features for piece in self._pieces(source, reading) if len(piece.features))


def load(path: str | os.PathLike[str]) -> Model:
    """Open what `Model.save` wrote. No code in the file is run. Raises `InputError`."""
    return Model(storage.load(Path(path).expanduser(), str(path)))
