"""A fitted model as a user holds it: predictions, what the fit found, its code and its file."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autogrd.fitting import mlflow_export
from autogrd.fitting.summary import summary_html, summary_text
from autogrd.options import ReadKeywords, check_keywords, listed, reading_from
from ranking.catalogue.short_snippet import short_snippet
from ranking.fitting import storage
from ranking.fitting.budget import Budget
from ranking.fitting.drift import drift
from ranking.fitting.evaluation import ModelComparison, compare_models, evaluate
from ranking.fitting.explanation import Explainer
from ranking.fitting.labelled_rows import LabelledRows, joined_features
from ranking.fitting.model_score import ModelScore
from ranking.fitting.predictions import joined, prediction_frame
from ranking.fitting.predictor import Predictor
from ranking.fitting.refit import REFIT_BUDGET, refit
from ranking.fitting.report import FitReport, LeaderboardRow
from ranking.fitting.thresholds import OperatingPoint, TradeOff, set_threshold
from ranking.tables import Piece, ReadOptions
from ranking.vocabulary.errors import InputError

_NEEDS_A_REFIT = (
    "It was saved by release 1.1. Fit it again to use drift, predict_interval and out_of_fold, "
    "and explain and tune_threshold without rows of your own."
)


class Model:
    """The best model that was found for a table. Print it to see what it is, and how good.

    `score` is what to expect of `metric` on new rows, between `low` and `high`.
    """

    id: int | None = None  # on the server that built it, if a `Client` fetched it

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, report = predictor, predictor.report
        self.task, self.metric, self.target = report.task, report.metric, predictor.layout.target
        self.feature_names_in_ = np.array(list(predictor.layout.features), object)
        self.classes_ = predictor.blend.classes_ if report.classes else None
        self._class_order = predictor.blend.sorting() if report.classes else None

    score = property(attrgetter("_predictor.report.score"))
    low = property(attrgetter("_predictor.report.low"))
    high = property(attrgetter("_predictor.report.high"))
    notes = property(attrgetter("_predictor.report.notes"))
    history = property(
        attrgetter("_predictor.report.history"), doc="What a model of snapshots learned from."
    )
    holdout = property(
        attrgetter("_predictor.report.holdout"), doc="What `evaluate` gave for the fit's `holdout`."
    )

    def predict(self, frame_or_path: Any, **reading: Unpack[ReadKeywords]) -> np.ndarray:
        """A label or a value for each row. Columns are found by name, and others are ignored."""
        return self._predictor.decide(self._output(frame_or_path, reading))

    def predict_proba(self, frame_or_path: Any, **reading: Unpack[ReadKeywords]) -> np.ndarray:
        """A row for each row, and a column for each of `classes_`."""
        if self.classes_ is None:
            raise InputError(
                "This is a regression model, so it has no probabilities. Use `predict`, or fit "
                "again with task='classification'."
            )
        return self._output(frame_or_path, reading)[:, self._class_order]

    def predictions(
        self,
        rows: Any,
        keep: str | Sequence[str] | None = None,
        *,
        reasons: int = 0,
        coverage: float | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> pd.DataFrame:
        """The identifier columns and `keep`, the prediction, and each class's probability.

        A frame's index is kept. A file without identifiers gets a column with each row's `line`.
        `reasons` adds so many of each row's top reasons, and `coverage` adds an interval.
        """
        pieces = self._pieces(rows, reading, listed(keep) or ())
        frames = (
            prediction_frame(self._predictor, piece, True, coverage, reasons) for piece in pieces
        )
        return joined(frames, self.target, isinstance(rows, str | os.PathLike))

    def predict_interval(
        self, rows: Any, coverage: float = 0.9, **reading: Unpack[ReadKeywords]
    ) -> np.ndarray:
        """For each row a low and a high bound, between which this share of true values falls."""
        pieces = self._pieces(rows, reading)
        return np.concatenate(
            [self._predictor.interval(each.features, coverage) for each in pieces]
        )

    def explain(
        self, rows: Any, label: Any = None, background: Any = None, **reading: Unpack[ReadKeywords]
    ) -> pd.DataFrame:
        """Shapley values: "baseline" and the table's columns. A row sums to its prediction.

        A classifier's is the probability of `label`: by default the positive one of two classes,
        or else the predicted one. The baseline is the mean prediction for rows like the training
        rows, or for those of `background`. The time grows with their number.
        """
        others = None if background is None else joined_features(self._pieces(background, reading))
        explainer = Explainer(self._predictor, others)
        explained = explainer.explain(joined_features(self._pieces(rows, reading)), label)
        return explained.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else explained

    def evaluate(
        self,
        rows: Any,
        metric: Any = None,
        sample_weight: Any = None,
        **reading: Unpack[ReadKeywords],
    ) -> ModelScore:
        """Score rows that hold the target, and tell whether the model's promise `holds`."""
        return evaluate(self._predictor, self._labelled(rows, reading, sample_weight), metric)

    def compare(
        self, other: "Model", rows: Any, metric: Any = None, **reading: Unpack[ReadKeywords]
    ) -> ModelComparison:
        """How much better this model is than `other` on the same rows, with a paired interval."""
        ours, theirs = self._labelled(rows, reading), other._labelled(rows, reading)
        return compare_models(self._predictor, ours, other._predictor, theirs, metric)

    def drift(self, rows: Any, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """How each column differs from the training rows: the flagged first, by importance."""
        # The reader's warnings about single columns would only repeat the answer.
        pieces = self._predictor.rows(rows, _options(reading), warn=lambda message: None)
        return _frame(drift(self._predictor, joined_features(pieces))).set_index("column")

    @property
    def threshold(self) -> float | None:
        """The positive class is predicted above this probability. None if the likelier one is."""
        return self._predictor.report.threshold

    @threshold.setter
    def threshold(self, value: float | OperatingPoint) -> None:
        set_threshold(self._predictor, value)

    def tune_threshold(
        self,
        *,
        precision: float | None = None,
        recall: float | None = None,
        costs: tuple[float, float] | None = None,
        rows: Any = None,
        **reading: Unpack[ReadKeywords],
    ) -> OperatingPoint:
        """Set the threshold for a precision, a recall, or the costs of a false alarm and a miss.

        It is chosen on the out-of-fold predictions, or on labelled `rows`. Returns what to expect.
        """
        self.threshold = point = self._trade_off(rows, reading).tune(precision, recall, costs)
        return point

    def trade_off(self, rows: Any = None, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """Precision, recall and the share of rows flagged, for thresholds from high to low."""
        return _frame(self._trade_off(rows, reading).curve()).drop(columns="cost")

    def lift(self, rows: Any = None, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """The share of positives in each tenth of the rows, from the highest probabilities down."""
        return _frame(self._trade_off(rows, reading).deciles()).set_index("decile")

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

    def refit(
        self,
        rows: Any,
        sample_weight: Any = None,
        *,
        budget: float = REFIT_BUDGET,
        threads: int | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> "Model":
        """A new model of these rows: the same members, weights and threshold, and no search."""
        allowed = Budget(budget, threads)
        return Model(refit(self._predictor, rows, _options(reading), allowed, sample_weight))

    def code(self, standalone: bool = True) -> str:
        """Python that builds the same model without this package, and without the search.

        With `standalone=False` it imports its parts from `autogrd.parts`, and is short to read.
        """
        return self._predictor.code if standalone else short_snippet(self._predictor.code)

    def to_mlflow(self, folder: str | os.PathLike[str]) -> None:
        """Write a new folder for `mlflow.pyfunc.load_model` and `mlflow models serve`."""
        mlflow_export.export(self._predictor, Path(folder).expanduser())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, for `autogrd.load`. It holds no pickle."""
        storage.save(self._predictor, Path(path).expanduser())

    def to_json(self) -> dict[str, Any]:
        """Everything that the fit found, in the form of the API's `report`."""
        return asdict(self._predictor.full_report())

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._predictor,)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only a pickle of release 1.1 has a state."""
        Model.__init__(self, state["_fitted"])

    def __repr__(self) -> str:
        return summary_text(self._noted(self._predictor.report), self.target)

    def _repr_html_(self) -> str:
        return summary_html(self._noted(self._predictor.full_report()), self.target)

    def _noted(self, report: FitReport) -> FitReport:
        is_old = self._predictor.training is None
        return replace(report, notes=(*report.notes, _NEEDS_A_REFIT)) if is_old else report

    def _pieces(
        self, source: Any, reading: ReadKeywords, keep: Sequence[str] | None = None
    ) -> Iterator[Piece]:
        return self._predictor.rows(source, _options(reading), keep=keep)

    def _labelled(self, source: Any, reading: ReadKeywords, weights: Any = None) -> LabelledRows:
        return self._predictor.labelled_rows(source, _options(reading), sample_weight=weights)

    def _trade_off(self, source: Any, reading: ReadKeywords) -> TradeOff:
        rows = None if source is None else self._labelled(source, reading)
        return TradeOff(self._predictor, rows)

    def _output(self, source: Any, reading: ReadKeywords) -> np.ndarray:
        pieces = self._pieces(source, reading)
        return np.concatenate([self._predictor.output(piece.features) for piece in pieces])


def load(path: str | os.PathLike[str]) -> Model:
    """Open what `Model.save` wrote. No code in the file is run. Raises `InputError`."""
    return Model(storage.load(Path(path).expanduser(), str(path)))


def _options(reading: ReadKeywords) -> ReadOptions:
    check_keywords(reading, ReadKeywords)
    return ReadOptions(**reading_from(None, None, reading))


def _frame(records: Sequence[Any]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, records))
