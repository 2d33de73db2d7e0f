"""Which columns of new rows have moved from the training rows, and how.

Every question is about a share of rows: those that are empty, below a cut, of a level, and so on.
Fisher's exact test compares the two shares. The chance of a false alarm is divided among all the
questions (Bonferroni), and a difference must also be large enough to matter.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ranking.fitting.distribution import Distribution, measured, texts_by_word
from ranking.fitting.predictor import Predictor
from ranking.fitting.training_summary import group_column, group_size, groups_of
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed

DriftKind = Literal["distribution", "gaps", "unseen levels", "range"]

FALSE_ALARMS = 0.05  # at most this share of tables like the training rows has anything flagged
_LEAST_DIFFERENCE, _LEAST_EFFECT = 0.01, 0.1  # in a share of rows, and as Cohen's h
_MOST_TEXTS = 20_000
_YEAR = re.compile(r"(?i)year|yr")
_PART_OF_A_DATE = re.compile(r"(?i)(.*[ _.])?(year|yr|season|quarter|month|mnth|week|day)")


@dataclass(frozen=True)
class ColumnDrift:
    column: str
    kind: DriftKind  # the main way in which it differs
    size: float  # the largest difference in a share of rows, from 0 to 1
    flagged: bool
    importance: float  # the column's permutation importance
    detail: str = ""  # of a flagged column


@dataclass(frozen=True, eq=False)
class _Shares:
    """Some sets of rows, each counted among the training rows and among the new ones."""

    kind: DriftKind
    before: Any
    rows_before: int
    now: Any
    rows_now: int
    describe: Callable[[int], str]
    only_rises: bool = False
    variance: float = 1.0  # of a training count, as a multiple of the binomial's

    def worst(self, chance: float, design_effects: tuple[float, float]) -> tuple[bool, float, str]:
        """Whether any share has moved, and the size and description of the largest move."""
        before = np.atleast_1d(self.before) / self.rows_before
        now = np.atleast_1d(self.now) / self.rows_now
        sizes = np.maximum(now - before, 0) if self.only_rises else np.abs(now - before)
        effects = 2 * np.abs(np.arcsin(np.sqrt(now)) - np.arcsin(np.sqrt(before)))
        moved = (sizes >= _LEAST_DIFFERENCE) & (effects >= _LEAST_EFFECT)
        rows = (self.rows_before / self.variance, self.rows_now)
        n, m = np.ceil(np.divide(rows, design_effects))
        moved[moved] = _fisher(before[moved], n, now[moved], m) < chance / len(sizes)
        place = int(np.argmax(sizes + moved))
        words = f"{self.describe(place)}: {now[place]:.0%} of rows, against {before[place]:.0%}"
        return bool(moved[place]), float(sizes[place]), words


def drift(model: Predictor, features: pd.DataFrame) -> tuple[ColumnDrift, ...]:
    """For typed rows. Flagged columns come first, and then those that matter most to the model."""
    training = model.require(model.training, "drift")
    if not len(features):
        raise InputError("There are no rows to compare with the training rows.")
    importance = dict(model.full_report().importance)
    sizes = (training.group_size, group_size(groups_of(model.layout, features)))
    clocks, found = _clocks(model, training.columns), []
    free = {group_column(model.layout), *_calendar(training.columns, features, clocks)} - clocks
    for name, known in training.columns.items():
        questions = list(_questions(known, features[name], name in clocks, name in free))
        chance = FALSE_ALARMS / len(training.columns) / len(questions)
        # Rows of one group count for less than as many unrelated ones (Kish's design effect).
        before, now = (1 + (size - 1) * known.group_correlation for size in sizes)
        answers = [(each.kind, *each.worst(chance, (before, now))) for each in questions]
        found.append(_verdict(name, answers, importance.get(name, 0.0)))
    return tuple(sorted(found, key=lambda each: (not each.flagged, -each.importance, -each.size)))


def _verdict(name: str, answers: list[tuple[Any, bool, float, str]], worth: float) -> ColumnDrift:
    # Values that leave the range move the distribution too, and "range" says more.
    answers.sort(key=lambda a: (not a[1], -a[2] / (2 if a[0] == "distribution" else 1)))
    kind, flagged = answers[0][:2]
    size = max(size for _, moved, size, _ in answers if moved == flagged)
    details = {kind: words for kind, moved, _, words in reversed(answers) if moved}
    return ColumnDrift(name, kind, size, flagged, worth, "; ".join(reversed(details.values())))


def _clocks(model: Predictor, columns: Mapping[str, Distribution]) -> set[str]:
    """The columns that are expected to move on."""
    split = model.layout.split
    named = {model.layout.time_column, split.column if split and split.goes_forward else None}
    return {
        name
        for name, known in columns.items()
        if known.kind == "date" or name in named or _YEAR.fullmatch(name)
    }


def _calendar(
    columns: Mapping[str, Distribution], features: pd.DataFrame, clocks: set[str]
) -> list[str]:
    """Once the rows are of a later time, a column such as "month" follows from that."""
    is_later = any(
        np.any(measured(features[name]) > columns[name].bounds[1])
        for name in clocks
        if columns[name].bounds
    )
    return [name for name in columns if is_later and _PART_OF_A_DATE.fullmatch(name)]


def _questions(
    known: Distribution, column: pd.Series, is_clock: bool, is_free: bool
) -> Iterator[_Shares]:
    filled = column.dropna()
    gaps = len(column) - len(filled)
    yield _Shares("gaps", known.missing, known.rows, gaps, len(column), lambda _: "empty")
    if is_free or not len(filled) or not known.filled:
        return
    if known.kind != "level":
        yield from _of_numbers(known, filled, is_clock)
    elif not is_clock:
        yield from _of_levels(known, filled)
    if known.words:
        texts = filled.iloc[:: 1 + len(filled) // _MOST_TEXTS]
        (words, before), counted = zip(*known.words, strict=True), texts_by_word(texts)
        counts = (before, known.filled, [counted[word] for word in words], len(texts))
        yield _Shares("distribution", *counts, lambda n: f"with the word {words[n]!r}")


def _of_numbers(known: Distribution, filled: pd.Series, is_clock: bool) -> Iterator[_Shares]:
    def shown(value: float) -> str:
        if known.kind == "date":
            return str(np.datetime64(int(value), "us").astype("datetime64[D]"))
        return f"{value:,.6g}" + " characters" * (known.kind == "text")

    numbers, (low, high) = measured(filled), known.bounds
    outside = np.count_nonzero((numbers < low) | ((numbers > high) & (not is_clock)))
    span = f"before {shown(low)}" if is_clock else f"outside {shown(low)} to {shown(high)}"
    yield _Shares("range", 0, known.filled, outside, len(filled), lambda _: span)
    if is_clock or not known.cuts:
        return
    now = np.bincount(known.bins(filled), minlength=len(known.counts))
    below = (np.cumsum(known.counts)[:-1], known.filled, now.cumsum()[:-1], len(filled))
    yield _Shares("distribution", *below, lambda n: f"below {shown(known.cuts[n])}")
    within = (known.counts, known.filled, now, len(filled))
    yield _Shares("distribution", *within, lambda n: f"about {shown(known.values[n])}")


def _of_levels(known: Distribution, filled: pd.Series) -> Iterator[_Shares]:
    bins, levels = known.bins(filled), len(known.counts)
    *now, unseen = np.bincount(bins, minlength=levels + 1).tolist()
    counts = filled[bins == levels].value_counts()
    examples = listed(counts.index[counts > 0], 3)
    # The levels that were seen once tell how many unseen ones to expect (Good and Turing).
    novel = (known.counts.count(1), known.filled, unseen, len(filled))
    yield _Shares("unseen levels", *novel, lambda _: f"unseen, such as {examples}", True, 3)
    seen = (known.counts, known.filled, now, len(filled))
    yield _Shares("distribution", *seen, lambda n: repr(known.values[n]))


def _fisher(before: np.ndarray, n: float, now: np.ndarray, m: float) -> np.ndarray:
    """Two-sided p-values for shares of `n` and of `m` rows."""
    new = np.round(now * m)
    both = (n + m, np.round(before * n) + new, m)
    return 2 * np.minimum(hypergeom.cdf(new, *both), hypergeom.sf(new - 1, *both))
