"""A fitted model: how to read a row, the blend, and what the fit found."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ranking.fitting.few_rows import FEW_ROWS, for_few_rows
from ranking.fitting.importance import HeldOutSample
from ranking.fitting.intervals import HeldOutErrors, Intervals, check_coverage
from ranking.fitting.labelled_rows import LabelledRows, read_labelled_rows
from ranking.fitting.objective import Objective, decide, objective_for
from ranking.fitting.report import FitReport
from ranking.fitting.saved_metric import SavedMetric
from ranking.fitting.training_summary import TrainingSummary
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Layout, Piece, ReadOptions, read_new_rows
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task

T = TypeVar("T")

_ROWS_AT_ONCE = 50_000
_ANY_LENGTH = Limits(bytes=2**62)


@dataclass(eq=False)
class Predictor:
    layout: Layout
    blend: Any
    report: FitReport
    code: str
    out_of_fold: OutOfFold | None = None  # of the whole blend. A file of format 1 has none
    sample: HeldOutSample | None = None  # until the importance has been measured
    out_of_fold_weights: np.ndarray | None = None
    training: TrainingSummary | None = None  # a file of format 1 has none
    objective: Objective | None = None  # the fit's own. A loaded model builds it again
    intervals: Intervals | None = None
    residuals: HeldOutErrors | None = None  # until the intervals have been calibrated
    recipes: dict[str, Any] = field(default_factory=dict)  # the team's among the members, as JSON

    @property
    def scales(self) -> Any:
        """What the probabilities are multiplied by before the likeliest class is chosen."""
        return self.blend.scales if self.report.classes else 1.0

    def require(self, part: T | None, wanted_for: str, otherwise: str = "") -> T:
        if part is None:
            raise InputError(
                f"This model was saved by release 1.1, which did not keep what {wanted_for} needs. "
                f"Fit it again{otherwise and ', or '}{otherwise}."
            )
        return part

    def output(self, features: pd.DataFrame) -> np.ndarray:
        """The values or probabilities of typed rows, however many."""
        if 0 < len(features) <= FEW_ROWS:
            return self._for_few_rows.output(features)
        starts, classes = range(0, len(features), _ROWS_AT_ONCE), len(self.report.classes)
        pieces = [self.blend.output(features.iloc[n : n + _ROWS_AT_ONCE]) for n in starts]
        return np.concatenate([np.empty((0, classes) if classes else 0), *pieces])

    def decide(self, output: np.ndarray) -> np.ndarray:
        """The value, or the label under the model's threshold."""
        return self._labels[decide(output, self.scales)] if self.report.classes else output

    @cached_property
    def _labels(self) -> np.ndarray:
        return pd.Index(self.blend.classes).to_numpy()

    @cached_property
    def _for_few_rows(self) -> Any:
        return for_few_rows(self.blend)

    def objective_for(self, metric: Any = None) -> Objective:
        """Of a metric's name or a scorer, or else the one that the model was fitted by."""
        report = self.report
        task, labels = Task(report.task), self.blend.classes if report.classes else ()
        if metric not in (None, report.metric):
            return objective_for(task, metric, labels)
        if self.objective:
            return self.objective
        if self.training:
            return self.training.metric.objective(task, labels)
        try:
            return objective_for(task, report.metric, labels)
        except InputError:  # format 1 has only a scorer's name
            return SavedMetric(report.metric, report.higher_is_better, (), True).objective(
                task, labels
            )

    def calibrated_intervals(self) -> Intervals | None:
        """This takes a second or two, and so waits until it is wanted."""
        if self.residuals:
            self.intervals, self.residuals = Intervals.calibrate(self.residuals), None
        return self.intervals

    def interval(self, features: pd.DataFrame, coverage: float) -> np.ndarray:
        """For each typed row, the bounds between which its target falls with this probability."""
        if self.report.classes:
            raise InputError(
                "Only a regression model has intervals. Ask for probabilities instead."
            )
        check_coverage(coverage)
        training = self.require(self.training, "predict_interval")
        intervals = self.require(self.calibrated_intervals(), "predict_interval")
        if not len(features):
            return np.empty((0, 2))
        is_novel = training.is_novel(self.layout, features)
        return intervals.around(self.output(features), features, is_novel, coverage)

    def full_report(self) -> FitReport:
        """With the importance, which takes a second or two and so waits until it is wanted."""
        sample, self.sample = self.sample, None
        try:
            if sample:
                self.report = replace(self.report, importance=sample.permutation_importance())
        except Exception as error:  # a model is worth more than its report
            note = f"The importance of the columns could not be measured: {error!r:.200}"
            self.report = replace(self.report, notes=(*self.report.notes, note))
        return self.report

    def out_of_fold_frame(self) -> pd.DataFrame:
        found = self.require(self.out_of_fold, "out_of_fold")
        columns = {"fold": found.fold, "actual": found.truth, "prediction": found.predictions}
        if self.report.classes:
            labels, order = pd.Index(self.blend.classes).to_numpy(), self.blend.sorting()
            columns["actual"] = labels[found.truth]
            columns["prediction"] = self.blend.decide(found.predictions)
            columns |= {f"probability of {labels[n]}": found.predictions[:, n] for n in order}
        index = pd.Index(found.rows, name="row")
        if found.snapshots is not None:
            index = pd.MultiIndex.from_arrays([found.snapshots, index], names=["snapshot", "row"])
        return pd.DataFrame(columns, index).sort_index(kind="stable")

    def rows(
        self, source: Any, options: ReadOptions, limits: Limits = _ANY_LENGTH, **keywords: Any
    ) -> Iterator[Piece]:
        """A file or a frame as typed pieces. The keywords are those of `read_new_rows`."""
        return read_new_rows(source, self.layout, options, limits, **keywords)

    def labelled_rows(
        self,
        source: Any,
        options: ReadOptions | None = None,
        limits: Limits = _ANY_LENGTH,
        *,
        sample_weight: Any = None,
        **keywords: Any,
    ) -> LabelledRows:
        """Unless weights are given, they come from the column that the fit took them from."""
        arguments = (source, self.layout, self.report.classes, options, limits)
        if sample_weight is None and self.training and (column := self.training.weight_column):
            with suppress(InputError):  # `evaluate` says that the rows have no weights
                return read_labelled_rows(*arguments, sample_weight=column, **keywords)
        return read_labelled_rows(*arguments, sample_weight=sample_weight, **keywords)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle must not carry the training rows that the intervals are waiting with."""
        self.calibrated_intervals()
        return {name: value for name, value in vars(self).items() if name != "_for_few_rows"}
