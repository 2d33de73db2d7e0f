"""A fitted model: how to read a row, the blend, and what the fit found."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ranking.fitting.importance import HeldOutSample
from ranking.fitting.report import FitReport
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Layout, ReadOptions, read_chunks
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_ANY_LENGTH = Limits(bytes=2**62)
_PIECE = 50_000


@dataclass(eq=False)
class Predictor:
    layout: Layout
    blend: Any
    report: FitReport
    code: str
    out_of_fold: OutOfFold | None = None  # of the whole blend. A file of format 1 has none
    sample: HeldOutSample | None = None  # until the importance has been measured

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
        if (found := self.out_of_fold) is None:
            raise InputError(
                "This model was saved by release 1.1, which kept no out-of-fold predictions. "
                "Fit it again."
            )
        columns = {"fold": found.fold, "actual": found.truth, "prediction": found.predictions}
        if self.report.classes:
            labels, order = pd.Index(self.blend.classes).to_numpy(), self.blend.sorting()
            columns["actual"] = labels[found.truth]
            columns["prediction"] = self.blend.decide(found.predictions)
            columns |= {f"probability of {labels[n]}": found.predictions[:, n] for n in order}
        return pd.DataFrame(columns, pd.Index(found.rows, name="row")).sort_index(kind="stable")

    def rows(
        self, source: Any, options: ReadOptions, limits: Limits = _ANY_LENGTH
    ) -> Iterator[pd.DataFrame]:
        """A file or a frame as typed pieces, none of them empty or large."""
        if isinstance(source, str | os.PathLike):
            yield from filter(len, read_chunks(source, self.layout, options, limits))
            return
        try:
            typed = self.layout.parse(source)
        except ValueError as error:
            raise InputError(str(error)) from None
        yield from (typed.iloc[start : start + _PIECE] for start in range(0, len(typed), _PIECE))

    def predictions(
        self, rows: Iterable[pd.DataFrame], probabilities: bool
    ) -> Iterator[pd.DataFrame]:
        """For each piece of `rows` the target, and perhaps each class's chance."""
        target, is_empty = self.layout.target, True
        labels = self.blend.classes_.tolist() if probabilities and self.report.classes else ()
        header = [target, *(f"probability of {label}" for label in labels)]
        for typed in rows:
            output, is_empty = self.blend.output(typed), False
            decided = self.blend.decide(output) if self.report.classes else output
            columns = [decided, *(output.T[self.blend.sorting()] if labels else ())]
            yield pd.DataFrame(dict(enumerate(columns))).set_axis(header, axis=1)
        if is_empty:
            yield pd.DataFrame(columns=header)
