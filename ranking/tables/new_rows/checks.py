"""Compare a column of new rows with the training rows: refuse it, warn of it, or let it pass."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.parser import as_floats
from ranking.tables.cells.spelling import Spelling
from ranking.tables.new_rows.values import YEARS_ASIDE
from ranking.tables.scan.census import EXPECTED
from ranking.tables.summary import UNUSUAL_SHARE, ColumnSummary
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import counted, listed

_EXAMPLES = 3
_MATERIAL = 0.25  # of the cells that should be ordinary: fewer odd ones are not worth a warning
_CHANCE = 1e-4  # a share that is less likely than this, by the training rows, is told of


@dataclass
class ColumnCheck:
    name: str
    spelling: Spelling
    summary: ColumnSummary | None
    rows: int = 0
    missing: int = 0  # the unreadable too
    unreadable: int = 0
    unreadable_examples: list[str] = field(default_factory=list)
    unseen: int = 0
    unseen_examples: list[str] = field(default_factory=list)
    zeros: int = 0
    outside: int = 0  # far outside the training range
    unusual: int = 0  # of another magnitude than nearly all the training values
    typical: float = math.nan  # of the values that are either
    ends_outside: bool = False  # the last value is far outside
    percentage: str = ""  # one that was read as points

    def add_unreadable(self, cell: str, count: int) -> None:
        self.unreadable += count
        if len(self.unreadable_examples) <= _EXAMPLES and cell not in self.unreadable_examples:
            self.unreadable_examples.append(cell)

    def add_unseen(self, levels: Counter[str]) -> None:
        if levels:
            self.unseen += levels.total()
            self.unseen_examples = self.unseen_examples or [*levels][:_EXAMPLES]

    def add_values(self, values: np.ndarray) -> None:
        numbers = as_floats(values)
        if (
            len(numbers) == 1
            and self.summary
            and self.summary.is_ordinary(number := numbers.item())
        ):
            self.zeros, self.ends_outside = self.zeros + (number == 0), False
            return
        known = numbers[~np.isnan(numbers)]
        self.missing += len(numbers) - len(known)
        if not (self.summary and self.summary.bounds):
            return
        outside = ~self.summary.within(known, 1, YEARS_ASIDE * (values.dtype.kind == "M"))
        unusual = ~self.summary.of_usual_size(known) & (known != 0)
        self.zeros += len(known) - int(np.count_nonzero(known))
        self.ends_outside = bool(outside[-1:].any())
        if len(odd := known[outside | unusual]):
            self.outside += int(np.count_nonzero(outside))
            self.unusual += int(np.count_nonzero(unusual))
            self.typical = np.sort(odd)[len(odd) // 2]

    def verdict(self) -> list[str]:
        """The warnings. Raises `InputError` for a column that is mostly unreadable."""
        if self.unreadable > max(1, self.rows - self.missing) and not self._may_be_strays():
            raise InputError(
                f"The model needs {self.name!r}, and {self.unreadable:,} of its "
                f"{self.rows - self.missing + self.unreadable:,} values cannot be read as "
                f"{self._expected}, such as {self._unreadable_examples}. Correct them, or name "
                "them in `missing` to predict without them."
            )
        return list(self._warnings())

    def _may_be_strays(self) -> bool:
        """An old layout does not list the words that stood among the training values."""
        few_words = len(self.unreadable_examples) <= _EXAMPLES
        return self.summary is None and few_words and self.rows - self.missing > 10

    def _warnings(self) -> Iterator[str]:
        name, summary, filled = repr(self.name), self.summary, self.rows - self.missing
        if self.unreadable:
            yield (
                f"{name} has {counted(self.unreadable, 'cell')} that could not be read as "
                f"{self._expected}, such as {self._unreadable_examples}: taken as missing."
            )
        gaps = self.missing - self.unreadable
        usual = summary.missing if summary else None
        if _is_surprising(gaps, self.rows, 0.5 if usual is None else usual):
            before = "" if usual is None else f", against {usual:.0%} of the training rows"
            yield f"{name} is empty in {self._share(gaps)}{before}. Check that it was exported."
        if summary is None:
            return
        if (self.unseen and not summary.rare) or _is_surprising(self.unseen, filled, summary.rare):
            yield (
                f"{name} has unseen levels in {self._share(self.unseen)}, such as "
                f"{listed(self.unseen_examples)}. The model knows {listed(summary.levels, 3)}."
            )
        if _is_surprising(self.outside, filled, 0) or _is_surprising(
            self.unusual, filled - self.zeros, UNUSUAL_SHARE
        ):
            low, high, typical = map(self._shown, (*summary.bounds, self.typical))
            yield (
                f"{name} is far out of its usual range in "
                f"{self._share(max(self.outside, self.unusual))}, with values such as {typical}. "
                f"The training rows had {low} to {high}. Check its unit."
            )
        if self.percentage:
            yield (
                f"Cells such as {self.percentage!r} in {name} were read without their % sign: "
                f"the training rows had values up to {self._shown(summary.bounds[1])}."
            )

    @property
    def _expected(self) -> str:
        return EXPECTED.get(type(self.spelling), "real data")

    @property
    def _unreadable_examples(self) -> str:
        return listed(self.unreadable_examples[:_EXAMPLES])

    def _share(self, count: int) -> str:
        if count == self.rows:
            return "the row" if count == 1 else f"all {count:,} rows"
        return f"{count:,} of {self.rows:,} rows"

    def _shown(self, value: float) -> str:
        if isinstance(self.spelling, AsDate):
            return str(np.datetime64(int(value), "us").astype("datetime64[D]"))
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def row_warnings(checks: Collection[ColumnCheck], empty_rows: int) -> Iterator[str]:
    """Of rows that may be no cases. They are predicted, so that the others keep their places."""
    if empty_rows and len(checks) > 1:
        yield f"No column that the model uses has a value in {counted(empty_rows, 'row')}."
    ends = [c.ends_outside for c in checks if c.summary and c.summary.sizes and c.outside <= 1]
    if 2 * sum(ends) > len(ends) and next(iter(checks)).rows > 1:
        yield "The last row is far out of range. If it holds totals, ignore its prediction."


def _is_surprising(count: int, total: int, expected: float) -> bool:
    """Whether far more are odd than expected, and not by chance, going by Chernoff's bound."""
    if not count or (share := count / total) <= expected + _MATERIAL * (1 - expected):
        return False
    expected = max(expected, _CHANCE / 2)
    divergence = share * math.log(share / expected)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - expected))
    return total * divergence > -math.log(_CHANCE)
