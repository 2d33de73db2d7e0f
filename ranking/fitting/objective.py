"""What a fit aims at: a built-in metric, one that scikit-learn can compute, or a scorer."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from ranking.fitting.gini import gini, gini_of_classes
from ranking.fitting.loss import Loss
from ranking.runner.scoring import classification_scores, regression_scores
from ranking.tables import Table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import (
    METRICS,
    Metric,
    find_metric,
    metric_for,
    metric_key,
    with_common,
)
from ranking.vocabulary.tasks import Task

PINBALL = ("mean_pinball_loss", "pinball_loss", "pinball")

_OF_LABELS = ("accuracy", "balanced_accuracy", "f1_macro")
_UNNAMED = {  # scikit-learn has no scorer of these names
    "cohen_kappa": metrics.make_scorer(metrics.cohen_kappa_score),
    "gini": metrics.make_scorer(gini),
    "mean_pinball_loss": metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False),
    "mean_tweedie_deviance": metrics.make_scorer(
        metrics.mean_tweedie_deviance, greater_is_better=False, power=1.5
    ),
}
_RARE_OF_TWO, _RARE_OF_MANY = 1 / 6, 1 / 20  # a class's rows, as a share of the commonest one's
_FEWEST_OF_MANY = 20  # rows, for one of many classes to be more than a stray label


@dataclass(frozen=True, eq=False)
class Objective:
    metric: Metric
    loss: Loss
    of_labels: bool = False  # it looks only at the predicted class, so there is a threshold to tune
    scorer: Any = None  # scikit-learn's, for a metric that is not built in
    labels: np.ndarray | None = None  # what the scorer calls each class
    least: float | None = None  # no prediction is lower, or the metric could not be computed

    @property
    def sign(self) -> int:
        return 1 if self.metric.higher_is_better else -1

    def for_target(self, truth: np.ndarray, weights: np.ndarray | None) -> Self:
        """Refuses a target, or weights, that the metric cannot score."""
        name, guess = self.metric.name, truth
        if self.labels is not None:
            guess = np.eye(len(self.labels), dtype=np.float32)[truth[:5000]]
        elif self.loss.name == "deviance":
            guess = np.abs(truth) + 1
        for given in (None, weights) if self.scorer else ():
            answers = _answers(decide(guess), guess, self)
            try:
                self._ask_scorer(answers, truth[: len(guess)], _first(given, len(guess)))
            except TypeError as error:
                raise InputError(
                    f"{name} cannot take weights. Fit by another metric, or without weights."
                ) from error
            except ValueError as error:
                if self.labels is None:
                    raise InputError(
                        f"{name} cannot score this target. {error} Fit by another metric."
                    ) from error
        return replace(self, least=self.loss.least_prediction(truth))

    def bounded(self, output: np.ndarray) -> np.ndarray:
        return output if self.least is None else np.maximum(output, self.least)

    def score(
        self,
        truth: np.ndarray,
        output: np.ndarray,
        weights: np.ndarray | None = None,
        decided: np.ndarray | None = None,
    ) -> float:
        """NaN where it is undefined. Unless `decided` says otherwise, the likeliest class wins."""
        output = self.bounded(output)
        decided = decide(output) if decided is None or output.ndim == 1 else decided
        if weights is not None:
            truth, output, decided, weights = (
                each[weights > 0] for each in (truth, output, decided, weights)
            )
        if not len(truth):
            return np.nan
        if self.scorer is not None:
            try:
                return self.sign * self._ask_scorer(_answers(decided, output, self), truth, weights)
            except ValueError:
                return np.nan
        if output.ndim == 1:
            scores = regression_scores(truth, output, weights)
        else:
            probabilities = None if self.of_labels else output
            scores = classification_scores(truth, decided, probabilities, weights)
        return scores.get(self.metric.name, np.nan)

    def constant(
        self, truth: np.ndarray, weights: np.ndarray | None, classes: int
    ) -> tuple[Any, Any]:
        """The best guess that knows nothing but these targets: one row's output, and decision."""
        if not classes:
            return (value := self.loss.best_constant(truth, weights)), value
        shares = np.bincount(truth, weights, classes) + 1e-9
        output = shares / shares.sum()
        if not (self.of_labels and classes == 2):
            return output, output.argmax()
        outputs = np.broadcast_to(output, (len(truth), 2))
        merits = [self.score(truth, outputs, weights, np.full_like(truth, n)) for n in (0, 1)]
        return output, np.nan_to_num(self.sign * np.array(merits), nan=-np.inf).argmax()

    def _ask_scorer(self, answers: Any, truth: np.ndarray, weights: np.ndarray | None) -> float:
        truth = truth if self.labels is None else self.labels[truth]
        keywords = {} if weights is None else {"sample_weight": weights}
        with warnings.catch_warnings(action="ignore"):
            return float(self.scorer(answers, truth, truth, **keywords))


def decide(output: np.ndarray, scales: Any = 1.0) -> np.ndarray:
    """The values, or the classes whose probability times their scale is highest."""
    return output if output.ndim == 1 else (output * scales).argmax(axis=1)


def default_metric(table: Table, has_exposure: bool = False) -> str | None:
    """Accuracy would be best for a model that never finds a rare class."""
    if has_exposure and table.target.min() >= 0:
        is_count = (table.target == table.target.round()).all()
        return "mean_poisson_deviance" if is_count else "mean_tweedie_deviance"
    if not table.classes:
        return None
    counts = np.bincount(table.target)
    if len(counts) == 2:
        is_rare = counts < _RARE_OF_TWO * counts.max()
    else:
        is_rare = (counts < _RARE_OF_MANY * counts.max()) & (counts >= _FEWEST_OF_MANY)
    return "balanced_accuracy" if is_rare.any() else None


def pinball_scorer(quantile: float) -> Any:
    return metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False, alpha=quantile)


def objective_for(task: Task, asked: Any, labels: Sequence[Any] = ()) -> Objective:
    """`asked` is a metric's name, a `Metric`, which may be a team's own, or a scorer."""
    if callable(asked):
        if not isinstance(asked, type(metrics.get_scorer("r2"))):
            raise InputError(
                "A function does not say whether higher is better. Wrap it with "
                "sklearn.metrics.make_scorer."
            )
        name = getattr(asked._score_func, "__name__", "score")
        return _tried(Metric(name, task, asked._sign > 0), asked, np.asarray(labels))
    metric = asked
    if task == Task.CLASSIFICATION and metric_key(str(getattr(asked, "name", asked))) == "gini":
        scorer = metrics.make_scorer(gini_of_classes, response_method="predict_proba")
        return _tried(Metric("gini", task, True, -1, 1), scorer, np.arange(len(labels)))
    if not isinstance(asked, Metric):
        metric = metric_for(task, asked and str(asked).removeprefix("neg_"), with_common(METRICS))
    if find_metric(metric.name):
        loss = Loss("pinball", 0.5) if metric.name == "mae" else Loss("squared")
        is_classes = task == Task.CLASSIFICATION
        return Objective(
            metric, Loss("log_loss") if is_classes else loss, metric.name in _OF_LABELS
        )
    scorer = _scorer_named([metric.name, *metric.aliases])
    if scorer is None or (scorer._sign > 0) != metric.higher_is_better:
        raise InputError(
            f"{metric.name} cannot be computed here: scikit-learn has no such scorer. Fit by "
            "another metric, or give autogrd.fit a scorer from sklearn.metrics.make_scorer."
        )
    return _tried(metric, scorer, np.arange(len(labels)))


def _first(weights: np.ndarray | None, count: int) -> np.ndarray | None:
    return None if weights is None else weights[:count]


def _scorer_named(names: Iterable[str]) -> Any:
    for key in map(metric_key, names):
        forms = {key, f"neg_{key}", f"{key}_score"}
        if found := forms.intersection(metrics.get_scorer_names()):
            return metrics.get_scorer(min(found))
        if key in _UNNAMED:
            return _UNNAMED[key]
    return None


def _tried(metric: Metric, scorer: Any, labels: np.ndarray) -> Objective:
    """A trial shows whether the scorer suits the task, and what it asks of a model."""
    if metric.task == Task.REGRESSION:
        objective, truth = (
            Objective(metric, Loss("squared"), False, scorer),
            np.array([0.5, 1.5, 2.5]),
        )
        answers = _answers(truth, truth, objective)
    else:
        objective, truth = (
            Objective(metric, Loss("log_loss"), True, scorer, labels),
            np.arange(len(labels)),
        )
        answers = _answers(truth, np.eye(len(labels)), objective)
    try:
        objective._ask_scorer(answers, truth, None)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{metric.name} cannot score this target: {error}") from error
    if metric.task == Task.CLASSIFICATION:
        return replace(objective, of_labels=not answers.gave_probabilities)
    name = getattr(scorer._score_func, "__name__", "")
    name = name if getattr(scorer._score_func, "__module__", "").startswith("sklearn.") else ""
    return replace(objective, loss=Loss.of_function(name, scorer._kwargs, objective.score))


class _Answers(BaseEstimator):
    """A scorer wants a model to ask. This one answers with what is already known."""

    gave_probabilities = False

    def __init__(self, decided: np.ndarray, output: np.ndarray) -> None:
        self.decided, self.output = decided, output

    def predict(self, X: Any) -> np.ndarray:
        return self.decided


class _Values(RegressorMixin, _Answers):
    pass


class _Classes(ClassifierMixin, _Answers):
    classes_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        self.gave_probabilities = True
        return self.output


def _answers(decided: np.ndarray, output: np.ndarray, objective: Objective) -> _Answers:
    if (labels := objective.labels) is None:
        return _Values(decided, output)
    order = np.argsort(labels)
    answers = _Classes(labels[decided], output[:, order])
    answers.classes_ = labels[order]
    return answers
