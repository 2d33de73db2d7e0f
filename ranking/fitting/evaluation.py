"""Score a model on labelled rows, and compare two models on the same rows.

Intervals are from a bootstrap of the rows, or of whole groups where rows belong together.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.stats import binomtest

from ranking.fitting.labelled_rows import LabelledRows
from ranking.fitting.model_score import ModelScore
from ranking.fitting.objective import Objective, decide
from ranking.fitting.predictor import Predictor
from ranking.fitting.training_summary import groups_of
from ranking.results.noise import CONFIDENCE
from ranking.runner.scoring import classification_scores, regression_scores
from ranking.vocabulary.errors import InputError

Bounds = tuple[float | None, float | None]

_RESAMPLES, _RESAMPLED_ROWS = 200, 10_000
_FEWEST_GROUPS = 5
_TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class ModelComparison:
    """`gain` is by how much the first model is better, whichever way the metric runs."""

    metric: str
    rows: int
    first: float | None
    second: float | None
    gain: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def is_better(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def is_worse(self) -> bool:
        return self.high is not None and self.high < 0


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What a model said of some rows, beside what was true."""

    truth: np.ndarray
    output: np.ndarray
    decided: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, model: Predictor, rows: LabelledRows) -> Self:
        if not len(rows.truth):
            raise InputError("There are no labelled rows to score.")
        output = model.output(rows.features)
        return cls(rows.truth, output, decide(output, model.scales), rows.weights)

    @classmethod
    def out_of_fold(cls, model: Predictor) -> Self:
        found = model.require(model.out_of_fold, "this", "pass labelled `rows`")
        decided = decide(found.predictions, model.scales)
        return cls(found.truth, found.predictions, decided, model.out_of_fold_weights)

    def score(self, objective: Objective, rows: Any = slice(None)) -> float:
        weights = None if self.weights is None else self.weights[rows]
        return objective.score(self.truth[rows], self.output[rows], weights, self.decided[rows])


def evaluate(model: Predictor, rows: LabelledRows, metric: Any = None) -> ModelScore:
    """`metric` is a name or a scorer. Only the model's own metric has a promise that can hold."""
    objective, report = model.objective_for(metric), model.report
    found, name = ScoredRows.of(model, rows), objective.metric.name
    score, notes = _finite(found.score(objective)), rows.notes
    low = high = holds = None
    if score is None:
        notes += (f"{name} is not defined on these rows. They may hold one class, or one value.",)
    else:
        low, high = _score_interval(found, objective, groups_of(model.layout, rows.features))
    is_promised = name == report.metric and report.score is not None
    if is_promised and rows.weights is None and model.out_of_fold_weights is not None:
        is_promised = False
        notes += ("The model's own score is weighted. To check it, give these rows weights too.",)
    if is_promised and score is not None:
        holds = _holds(model, objective, found, high if objective.sign > 0 else low)
    own = {} if score is None else {name: score}
    return ModelScore(
        name,
        objective.metric.higher_is_better,
        len(rows.truth),
        score,
        low,
        high,
        _finite(_constant_guess(model, objective, rows, found).score(objective)),
        own | _usual_metrics(found) | own,
        holds,
        *((report.score, report.low, report.high) if is_promised else (None, None, None)),
        notes,
    )


def compare_models(
    first: Predictor,
    first_rows: LabelledRows,
    second: Predictor,
    second_rows: LabelledRows,
    metric: Any = None,
) -> ModelComparison:
    """Each model has read the same input its own way. The metric and weights are the first's."""
    if first.report.task != second.report.task:
        raise InputError("A classifier and a regression model cannot be compared.")
    _, ours, theirs = np.intersect1d(
        first_rows.positions, second_rows.positions, return_indices=True
    )
    objective, rows = first.objective_for(metric), first_rows.take(ours)
    one, other = ScoredRows.of(first, rows), ScoredRows.of(second, second_rows.take(theirs))
    output, decided = other.output, other.decided
    if classes := first.report.classes:  # the second's may be in another order, or be others
        same = np.array([[label == own for own in classes] for label in second.report.classes])
        if not same.any():
            raise InputError("The two models have no class in common, so they cannot be compared.")
        output = output @ same
        is_shared = same[decided].any(axis=1)
        decided = np.where(is_shared, same[decided].argmax(axis=1), output.argmax(axis=1))
    other = replace(one, output=output, decided=decided)

    def gain(chosen: Any) -> float:
        return objective.sign * (one.score(objective, chosen) - other.score(objective, chosen))

    scores = (_finite(one.score(objective)), _finite(other.score(objective)))
    bounds = _bootstrap(gain, len(ours), groups_of(first.layout, rows.features))
    name = objective.metric.name
    return ModelComparison(name, len(ours), *scores, _finite(gain(slice(None))), *bounds)


def _score_interval(found: ScoredRows, objective: Objective, groups: np.ndarray | None) -> Bounds:
    count = len(found.truth)
    if objective.metric.name == "accuracy" and groups is None and found.weights is None:
        # A bootstrap would claim certainty of a few rows that are all right.
        hits = int((found.truth == found.decided).sum())
        low, high = binomtest(hits, count).proportion_ci(CONFIDENCE, "wilson")
        return float(low), float(high)
    return _bootstrap(lambda rows: found.score(objective, rows), count, groups)


def _bootstrap(statistic: Callable[[Any], float], rows: int, groups: np.ndarray | None) -> Bounds:
    if groups is None or groups.max() + 1 < _FEWEST_GROUPS:
        groups = np.arange(rows)
    count = groups.max() + 1
    # Of many rows, smaller resamples are drawn, and their spread is scaled down to match.
    size = min(count, max(_FEWEST_GROUPS, count * _RESAMPLED_ROWS // rows))
    value = statistic(slice(None))
    found = np.array([statistic(each) for each in _resamples(groups, size)])
    if count < 2 or not np.isfinite(value) or not np.isfinite(found).any():
        return None, None
    low, high = (np.quantile(found[np.isfinite(found)], _TAILS) - value) * np.sqrt(size / count)
    return float(value + min(low, 0)), float(value + max(high, 0))


def _resamples(groups: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """The rows of `size` groups that are drawn with replacement."""
    random, order, sizes = np.random.default_rng(0), np.argsort(groups), np.bincount(groups)
    ends = sizes.cumsum()
    for _ in range(_RESAMPLES):
        drawn = random.integers(len(sizes), size=size)
        offsets = np.repeat(ends[drawn] - sizes[drawn].cumsum(), sizes[drawn])
        yield order[offsets + np.arange(len(offsets))]


def _holds(model: Predictor, objective: Objective, found: ScoredRows, best: float | None) -> bool:
    """False only if the score is worse than promised by more than chance explains."""
    report, sign = model.report, objective.sign
    promised = [each for each in (report.score, report.low, report.high) if each is not None]
    worst, score = min(sign * each for each in promised), sign * found.score(objective)
    if score >= worst or (best is not None and sign * best >= worst):
        return True
    if model.out_of_fold is None or len(found.truth) > _RESAMPLED_ROWS:
        return False
    # A few rows cannot show their own spread. Samples of as many out-of-fold predictions do.
    known = ScoredRows.out_of_fold(model)
    samples = _resamples(np.arange(len(known.truth)), len(found.truth))
    scores = sign * np.array([known.score(objective, rows) for rows in samples])
    scores = scores[np.isfinite(scores)]
    return bool(len(scores) and score >= worst + np.quantile(scores, _TAILS[0]) - scores.mean())


def _constant_guess(
    model: Predictor, objective: Objective, rows: LabelledRows, found: ScoredRows
) -> ScoredRows:
    """Learned from the training rows, or for a file of release 1.1 from the scored rows."""
    report = model.report
    if model.training and (objective.metric.name == report.metric or report.exposure):
        guess = model.training.constant
    else:
        known = ScoredRows.out_of_fold(model) if model.out_of_fold else found
        guess = objective.constant(known.truth, known.weights, len(report.classes))
    output = np.broadcast_to(guess[0], found.output.shape)
    if report.exposure:
        output = output * rows.features[report.exposure].fillna(1).to_numpy()
    return replace(found, output=output, decided=np.full_like(found.decided, guess[1]))


def _usual_metrics(found: ScoredRows) -> dict[str, float]:
    if found.output.ndim == 1:
        return regression_scores(found.truth, found.output, found.weights)
    with np.errstate(all="ignore"):
        scores = classification_scores(found.truth, found.decided, found.output, found.weights)
    if found.output.shape[1] == 2:
        cells = np.bincount(2 * found.truth + found.decided, found.weights, 4).tolist()
        _, false_alarms, misses, hits = cells
        errors = {"precision": false_alarms, "recall": misses, "f1": (false_alarms + misses) / 2}
        scores |= {name: hits / (hits + n) for name, n in errors.items() if hits + n}
    return scores


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
