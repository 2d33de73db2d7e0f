"""Whether one algorithm is really better than another: a paired test on their folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ranking.results.noise import margin
from ranking.results.standings import Standing
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import Metric


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    TIED = "tied"  # no difference has been shown


@dataclass(frozen=True)
class PairedTest:
    difference: float  # the first's score less the second's
    low: float | None
    high: float | None
    verdict: Verdict  # on the first
    note: str = ""


def compare(a: Standing, b: Standing, metric: Metric) -> PairedTest:
    """Of two standings under one protocol. The luck of many trials widens the interval."""
    if a.value is None or b.value is None:
        failed = a if a.value is None else b
        raise InputError(
            f"{failed.algorithm} has no score to compare: it ended as {failed.status}."
        )
    difference = a.value - b.value
    if reason := _why_untested(a, b):
        note = f"{reason}, so chance cannot be ruled out. Send the scores of the same folds."
        return PairedTest(difference, None, None, Verdict.TIED, note)
    half = margin([x - y for x, y in zip(a.folds, b.folds, strict=True)]) or 0.0
    shifts = -a.luck, b.luck
    low, high = difference - half + min(0, *shifts), difference + half + max(0, *shifts)
    if low <= 0 <= high:
        verdict = Verdict.TIED
    else:
        verdict = Verdict.BETTER if (difference > 0) == metric.higher_is_better else Verdict.WORSE
    note = "The interval allows for the luck of the best of many trials." if any(shifts) else ""
    return PairedTest(difference, low, high, verdict, note)


def ties(standings: Sequence[Standing], metric: Metric) -> frozenset[str]:
    """The leader and those that a test cannot tell from it. Without folds, none is marked."""
    scored = [standing for standing in standings if standing.value is not None]
    tied = {
        other.algorithm
        for other in scored[1:]
        if not _why_untested(scored[0], other)
        and compare(scored[0], other, metric).verdict == Verdict.TIED
    }
    return frozenset({scored[0].algorithm, *tied} if tied else ())


def _why_untested(a: Standing, b: Standing) -> str:
    if lacking := [standing.algorithm for standing in (a, b) if len(standing.folds) < 2]:
        return f"There are no fold scores for {' or '.join(lacking)}"
    if len(a.folds) != len(b.folds):
        return f"{a.algorithm} has {len(a.folds)} folds and {b.algorithm} has {len(b.folds)}"
    return ""
