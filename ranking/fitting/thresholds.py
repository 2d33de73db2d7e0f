"""The probability above which a model of two classes says the positive one, and what to expect."""

import ast
import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import betaincinv

from ranking.fitting.diagnostics import diagnostics
from ranking.fitting.evaluation import ScoredRows
from ranking.fitting.labelled_rows import LabelledRows
from ranking.fitting.mixture import HeldOut
from ranking.fitting.predictor import Predictor
from ranking.fitting.scores import estimate
from ranking.results.noise import CONFIDENCE
from ranking.vocabulary.errors import InputError

_FEWEST_FLAGGED = 10  # a precision of fewer rows is luck
_POINTS = 200
_STALE = "The threshold was changed. What the fit reported is of the earlier one."


@dataclass(frozen=True)
class OperatingPoint:
    """What to expect of a threshold on new rows. The ranges are 95% intervals."""

    threshold: float
    flagged: float  # the share of rows that are called positive
    precision: float | None  # None if no row is
    recall: float
    precision_range: tuple[float, float] | None
    recall_range: tuple[float, float]
    false_alarms: float  # this and the next are shares of all the rows
    misses: float
    cost: float | None = None  # for each row, where costs were given

    def __float__(self) -> float:
        return self.threshold

    def __str__(self) -> str:
        def share(value: float, bounds: tuple[float, float]) -> str:
            return f"{value:.1%} ({bounds[0]:.1%} to {bounds[1]:.1%})"

        words = f"Above a probability of {self.threshold:.4g}, expect {self.flagged:.1%} of rows"
        words += f" to be flagged, with a recall of {share(self.recall, self.recall_range)}"
        if self.precision is not None and self.precision_range:
            words += f" and a precision of {share(self.precision, self.precision_range)}"
        return words + ("." if self.cost is None else f". The cost is {self.cost:.4g} a row.")


@dataclass(frozen=True)
class Decile:
    decile: int  # 1 holds the highest probabilities
    rows: int
    least_probability: float
    predicted: float  # the mean probability
    observed: float  # the share of positives
    lift: float
    captured: float  # the share of all positives, in this decile and those before it


class TradeOff:
    """Rows in order of their probability: the out-of-fold predictions, unless `rows` are given."""

    def __init__(self, model: Predictor, rows: LabelledRows | None = None) -> None:
        _require_two_classes(model)
        found = ScoredRows.of(model, rows) if rows else ScoredRows.out_of_fold(model)
        weights = np.ones(len(found.truth)) if found.weights is None else found.weights
        # Ties are shuffled, or the file's order would show as lift.
        order = np.random.default_rng(0).permutation(np.flatnonzero(weights))
        order = order[np.argsort(-found.output[order, 1], kind="stable")]
        self._chances, self._weights = found.output[order, 1], weights[order]
        self._weights = self._weights * self._weights.sum() / (self._weights @ self._weights)
        # By the number of rows that are flagged. The weights sum to the effective number of rows.
        self._flagged = np.append(0, self._weights.cumsum())
        self._hits = np.append(0, (self._weights * found.truth[order]).cumsum())
        if len(set(found.truth[order].tolist())) < 2:
            raise InputError("These rows are all of one class. Give rows of both classes.")
        self._counts = np.append(np.flatnonzero(np.diff(self._chances)) + 1, len(order))

    def at(self, threshold: float, costs: tuple[float, float] | None = None) -> OperatingPoint:
        count = np.searchsorted(-self._chances, -threshold)
        hits, flagged = float(self._hits[count]), float(self._flagged[count])
        positives, rows = float(self._hits[-1]), float(self._flagged[-1])
        errors = ((flagged - hits) / rows, (positives - hits) / rows)
        return OperatingPoint(
            float(threshold),
            flagged / rows,
            hits / flagged if count else None,
            hits / positives,
            _range(hits, flagged) if count else None,
            _range(hits, positives),
            *errors,
            None if costs is None else float(np.dot(costs, errors)),
        )

    def tune(self, precision: Any = None, recall: Any = None, costs: Any = None) -> OperatingPoint:
        if sum(each is not None for each in (precision, recall, costs)) != 1:
            raise InputError("Give one of `precision`, `recall` and `costs`.")
        if costs is not None:
            return self._for_costs(_checked_costs(costs))
        if recall is None:
            return self.at(self._threshold(self._for_precision(_share("precision", precision))))
        enough = self._hits[self._counts] >= _share("recall", recall) * self._hits[-1] - 1e-9
        return self.at(self._threshold(self._counts[enough.argmax()]))

    def curve(self) -> tuple[OperatingPoint, ...]:
        """From the highest threshold down, closer together where few rows are flagged."""
        places = np.linspace(0, 1, _POINTS) ** 2 * (len(self._counts) - 1)
        return tuple(
            self.at(self._threshold(n)) for n in self._counts[np.unique(places.astype(int))]
        )

    def deciles(self) -> tuple[Decile, ...]:
        found, rate = [], self._hits[-1] / self._flagged[-1]
        for n, rows in enumerate(filter(len, np.array_split(np.arange(len(self._chances)), 10)), 1):
            start, end = rows[0], rows[-1] + 1
            observed = (self._hits[end] - self._hits[start]) / self._weights[rows].sum()
            predicted = np.average(self._chances[rows], weights=self._weights[rows])
            shares = (predicted, observed, observed / rate, self._hits[end] / self._hits[-1])
            found.append(Decile(n, len(rows), *map(float, (self._chances[end - 1], *shares))))
        return tuple(found)

    def _for_precision(self, wanted: float) -> int:
        counts = self._counts[self._counts >= min(_FEWEST_FLAGGED, self._counts[-1])]
        precisions = self._hits[counts] / self._flagged[counts]
        if precisions.max() < wanted - 1e-9:
            raise InputError(
                f"No threshold gives a precision of {wanted:g}. The most is "
                f"{math.floor(precisions.max() * 1000) / 1000:g}. Ask for that, or for a recall."
            )
        counts = counts[precisions >= wanted - 1e-9]
        return int(counts[self._hits[counts].argmax()])

    def _for_costs(self, costs: tuple[float, float]) -> OperatingPoint:
        """The threshold that is best for calibrated probabilities, unless another clearly wins."""
        false_alarm, miss = costs
        counts = np.append(0, self._counts)
        totals = false_alarm * (self._flagged - self._hits) + miss * (self._hits[-1] - self._hits)
        best, threshold = counts[totals[counts].argmin()], false_alarm / (false_alarm + miss)
        usual = np.searchsorted(-self._chances, -threshold)
        hits, rows = (abs(each[best] - each[usual]) for each in (self._hits, self._flagged))
        noise = math.sqrt(miss**2 * hits + false_alarm**2 * max(rows - hits, 0))
        is_clear = totals[usual] - totals[best] > 2 * noise
        return self.at(self._threshold(best) if is_clear else threshold, costs)

    def _threshold(self, count: int) -> float:
        """Halfway between the last row that is flagged and the next."""
        below = self._chances[count] if count < len(self._chances) else 0.0
        return float(((self._chances[count - 1] if count else 1.0) + below) / 2)


def set_threshold(model: Predictor, threshold: Any) -> None:
    """The predictions, the code, the file and the report all follow it."""
    _require_two_classes(model)
    value = threshold.threshold if isinstance(threshold, OperatingPoint) else threshold
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"A threshold is a probability from 0 to 1, not {threshold!r}.")
    model.full_report()  # the importance is that of the threshold that the fit chose
    model.blend.scales = scales = [float(value), 1 - float(value)]
    model.code = _with_scales(model.code, scales)
    model.report = replace(model.report, threshold=scales[0], **_rescored(model))


def _rescored(model: Predictor) -> dict[str, Any]:
    """The fields of the report that depend on the threshold."""
    try:
        objective, found = model.objective_for(), ScoredRows.out_of_fold(model)
    except InputError:  # a file of release 1.1, or a scorer that could not be saved
        return {"notes": tuple(dict.fromkeys([*model.report.notes, _STALE]))}
    changed = diagnostics(found.truth, found.output, found.decided)
    if not objective.of_labels:
        return changed
    folds, layout = model.require(model.out_of_fold, "a threshold").fold, model.layout
    is_forward = bool(layout.time_column or (layout.split and layout.split.goes_forward))
    held = HeldOut(found.truth, found.weights, folds, {}, is_forward)
    score, low, high, _ = estimate(held, found.output, found.decided, objective)
    if model.report.holdout:  # its rows are gone
        changed |= {"holdout": None, "scored_on": "new rows"}
    return changed | {"score": score, "low": low, "high": high, "random_score": None}


def _with_scales(code: str, scales: list[float]) -> str:
    calls = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    blend = next(call for call in calls if ast.unparse(call.func) == "BlendedClassifier")
    old: Any = next(each.value for each in blend.keywords if each.arg == "scales")
    lines = code.encode().splitlines(keepends=True)  # ast counts columns in bytes
    start, end = (
        lines[old.lineno - 1][: old.col_offset],
        lines[old.end_lineno - 1][old.end_col_offset :],
    )
    lines[old.lineno - 1 : old.end_lineno] = [start + repr(scales).encode() + end]
    return b"".join(lines).decode()


def _require_two_classes(model: Predictor) -> None:
    if (count := len(model.report.classes)) != 2:
        has = f"has {count}" if count else "predicts a number"
        raise InputError(f"A threshold needs a model of two classes, and this one {has}.")


def _share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} is a share above 0 and up to 1, such as 0.8, not {value!r}.")
    return float(value)


def _checked_costs(costs: Any) -> tuple[float, float]:
    try:
        false_alarm, miss = np.asarray(costs, float).reshape(2).tolist()
    except (TypeError, ValueError):
        false_alarm = miss = math.nan
    if not (0 < false_alarm < math.inf and 0 < miss < math.inf):
        raise InputError(
            f"costs are two numbers above 0, of a false alarm and of a miss, not {costs!r}."
        )
    return false_alarm, miss


def _range(hits: float, rows: float) -> tuple[float, float]:
    """Jeffreys' interval for a share."""
    tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    low, high = betaincinv(hits + 0.5, rows - hits + 0.5, tails).tolist()
    return min(low, hits / rows), max(high, hits / rows)
