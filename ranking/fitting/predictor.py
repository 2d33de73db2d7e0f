"""A fitted model: how to read a row, the blend, and what the fit found."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ranking.fitting.importance import HeldOutSample
from ranking.fitting.report import FitReport
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Layout, Piece, ReadOptions, read_new_rows
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_ANY_LENGTH = Limits(bytes=2**62)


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
        self, source: Any, options: ReadOptions, limits: Limits = _ANY_LENGTH, **keywords: Any
    ) -> Iterator[Piece]:
        """A file or a frame as typed pieces. The keywords are those of `read_new_rows`."""
        return read_new_rows(source, self.layout, options, limits, **keywords)
