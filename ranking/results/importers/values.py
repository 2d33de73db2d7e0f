"""From a cell's text to a score: its decimal mark, its sign and its scale."""

import math
from collections import defaultdict
from functools import cached_property

from ranking.results.importers import cells
from ranking.results.importers.layout import ResultsFormat
from ranking.results.scores import ScoreDefinition
from ranking.vocabulary.errors import InputError

# What people and tools write for "no score", where a score could be such a number.
_PLACEHOLDERS = {sign * int("9" * digits) for sign in (1, -1) for digits in range(4, 10)} | {-999}
_OVERFLOW = 1e300  # MLflow stores an infinite score as the largest float


class ValueParser:
    def __init__(self, layout: ResultsFormat) -> None:
        self._layout = layout

    def read(self, cell: str, score: ScoreDefinition, column: str) -> float | None:
        """None for a placeholder, and NaN for a run that diverged."""
        metric = score.metric
        value = cells.read_number(cell, self.decimal)
        if not abs(value) < _OVERFLOW:
            return math.nan
        if value in _PLACEHOLDERS:
            return None
        is_percent = score.percent or (self._layout.options.percent and metric.maximum == 1)
        if is_percent and "%" not in cell:
            value = self._from_percent(value, score, column)
        value = score.restore(value, self._layout.maximises)
        if metric.maximum == 1 and 1 < value <= 100:
            raise InputError(
                f"{metric.name} cannot be above 1: got {value:g}. If the scores are percentages, "
                "set `percent`."
            )
        metric.check(value)
        return value

    @cached_property
    def decimal(self) -> str:
        layout = self._layout
        texts = [row[column.name] for column in layout.scores for row in layout.sheet.rows]
        if mark := layout.options.decimal or cells.decimal_mark(texts):
            return mark
        if any("." in text for text in texts):
            return "."
        if layout.sheet.likely_decimal == ",":
            return ","
        raise InputError("Scores such as 1,234 can be read two ways. Set `decimal` to '.' or ','.")

    def _from_percent(self, value: float, score: ScoreDefinition, column: str) -> float:
        """A spreadsheet shows 0.91 as 91%, so a heading's "%" does not prove the scale."""
        if self._layout.exact_percent or not 0 < abs(value) <= 1:
            return value / 100
        if score.metric.name not in self._above_one[column]:
            warning = f"No score in {column!r} is above 1, so they are read as shares: 0.91 is 91%."
            if warning not in self._layout.warnings:
                self._layout.warnings.append(warning)
            return value
        if score.metric.minimum is None:
            return value / 100
        raise InputError(
            f"{value:g} stands among percentages, and could be {value:g}% or {100 * value:g}%. "
            "Write it with its % sign."
        )

    @cached_property
    def _above_one(self) -> dict[str, set[str]]:
        """By column, the metrics that have a bare number above 1 there."""
        layout, found = self._layout, defaultdict(set)
        for column in layout.scores:
            for row in layout.sheet.rows:
                name = row[layout.columns.get("metric", "")] or layout.options.metric or ""
                score, cell = column.score or layout.row_score(name), row[column.name]
                try:
                    if (
                        score
                        and "%" not in cell
                        and 1 < cells.read_number(cell, self.decimal) <= 100
                    ):
                        found[column.name].add(score.metric.name)
                except InputError:
                    continue
        return found
