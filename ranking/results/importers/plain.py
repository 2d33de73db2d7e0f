"""A table that a person laid out: long, or with a column per metric, fold, algorithm or dataset."""

import re
from collections.abc import Sequence
from functools import cached_property

from ranking.results.importers.cells import find_status, is_blank, is_summary
from ranking.results.importers.layout import ResultsFormat, ScoreColumn, names_algorithms
from ranking.results.importers.sheet import Sheet
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import metric_key
from ranking.vocabulary.words import listed

_FOLD_COLUMN = re.compile(r"(?:fold|split)_?\d+(?:_test_(.+))?")
_NUMBER = re.compile(r"[+−-]?[.,]?\d[^a-df-zA-DF-Z]*$")


class PlainFormat(ResultsFormat):
    title = "long"
    names_unread = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        return True

    def find_scores(self) -> list[ScoreColumn]:
        if scores := super().find_scores():
            self.title = "wide, a column for each metric" if scores[0].score else "long"
        elif scores := self._fold_columns():
            self.title = "wide, a column for each fold"
        else:
            return self._matrix()
        if "algorithm" not in self.columns and not self.options.algorithm:
            naming = (name for name in self._labels if names_algorithms(self.sheet.column(name)))
            if name := next(naming, ""):
                self.columns["algorithm"] = name
        if (index := self.sheet.names[0]) in self.sheet.unnamed and "algorithm" not in self.columns:
            labels = self.sheet.column(index)
            if labels[0].isdigit() and any(map(is_summary, labels)):  # folds, above their mean
                self.columns.setdefault("fold", index)
        return scores

    def _fold_columns(self) -> list[ScoreColumn]:
        found = []
        for name in self.others:
            if name in self.sheet.filled and (match := _FOLD_COLUMN.fullmatch(metric_key(name))):
                score = self.score_named(match[1] or "")
                if score or match[1] in (None, "score"):
                    found.append(ScoreColumn(name, score, {"fold": name}))
        return found

    def _matrix(self) -> list[ScoreColumn]:
        """Datasets down and algorithms across, or the other way round."""
        columns, dataset = self.columns, self.options.dataset
        filled = [name for name in self.others if name in self.sheet.filled]
        numeric = [n for n in filled if n not in self._labels and not self.score_named(n)]
        if not {"dataset", "algorithm"} & set(columns) and self._labels:
            if names_algorithms(numeric):
                columns["dataset"] = self._labels[0]
            elif names_algorithms(self.sheet.column(self._labels[0])):
                columns["algorithm"] = self._labels[0]
        across = [field for field in ("dataset", "algorithm") if field not in columns]
        if dataset and across == ["dataset"] and dataset not in numeric:
            across = []
        if dataset and len(across) == 2 and names_algorithms(numeric):
            across = ["algorithm"]
        kept = [n for n in numeric if not (is_summary(n) or n in self.sheet.unnamed)]
        if len(across) != 1 or not kept:
            raise InputError(
                "The scores were not found. Give the file the columns dataset, algorithm, metric "
                "and value, name a column after its metric, or say which is which in `columns`. "
                + " ".join([f"It has {listed(self.sheet.names, 20)}.", *self.warnings])
            )
        if rest := [name for name in filled if name not in (*kept, *columns.values())]:
            self.warnings.append(f"Left out {listed(rest)}: not the scores of one {across[0]}.")
        self.title, self.parameters = f"wide, a column for each {across[0]}", {}
        return [ScoreColumn(name, None, {across[0]: name}) for name in kept]

    @cached_property
    def _labels(self) -> list[str]:
        return [name for name in self.others if not _mostly_numbers(self.sheet.column(name))]


def _mostly_numbers(column: Sequence[str]) -> bool:
    """True of a column of nothing but "failed" and "timeout", too."""
    filled = [cell for cell in column if not (is_blank(cell) or find_status(cell))]
    return sum(bool(_NUMBER.match(cell)) for cell in filled) >= len(filled) / 2
