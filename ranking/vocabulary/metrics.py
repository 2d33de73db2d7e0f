"""What a metric is, and the built-in ones. `ranking.runner.scoring` computes them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task


@dataclass(frozen=True)
class Metric:
    name: str
    task: Task
    higher_is_better: bool
    minimum: float | None = None
    maximum: float | None = None
    title: str = ""
    aliases: tuple[str, ...] = ()

    def check(self, value: float) -> None:
        """Refuse a value that this metric cannot take."""
        if not math.isfinite(value):
            raise InputError(
                f"{value} is not a finite number. Send a run that gave no score with the "
                "status 'failed' and no value."
            )
        if self.maximum is not None and value > self.maximum:
            percentage = self.maximum == 1 and value <= 100
            remedy = f"If it is a percentage, send {value / 100:g}." if percentage else _CHECK
            raise InputError(
                f"{self.name} cannot be above {self.maximum:g}: got {value:g}. {remedy}"
            )
        if self.minimum is not None and value < self.minimum:
            negated = not self.higher_is_better
            remedy = (
                f"If it is a scikit-learn 'neg_' score, send {-value:g}." if negated else _CHECK
            )
            raise InputError(
                f"{self.name} cannot be below {self.minimum:g}: got {value:g}. {remedy}"
            )


_CHECK = "Check that it is the right metric."
_C, _R = Task.CLASSIFICATION, Task.REGRESSION

METRICS = (
    Metric(
        "accuracy", _C, True, 0, 1, "Accuracy", ("acc", "accuracy_score", "predictive_accuracy")
    ),
    Metric(
        "balanced_accuracy",
        _C,
        True,
        0,
        1,
        "Balanced accuracy",
        ("balanced_accuracy_score", "bacc"),
    ),
    Metric("f1_macro", _C, True, 0, 1, "Macro F1", ("macro_f1", "f1_score_macro")),
    Metric(
        "roc_auc",
        _C,
        True,
        0,
        1,
        "ROC AUC",
        ("auc", "auroc", "roc_auc_score", "roc_auc_ovr", "area_under_roc", "area_under_roc_curve"),
    ),
    Metric(
        "average_precision",
        _C,
        True,
        0,
        1,
        "Average precision",
        ("ap", "pr_auc", "auprc", "average_precision_score"),
    ),
    Metric("log_loss", _C, False, 0, None, "Log loss", ("logloss", "mlogloss", "cross_entropy")),
    Metric("mse", _R, False, 0, None, "MSE", ("mean_squared_error", "squared_error")),
    Metric("rmse", _R, False, 0, None, "RMSE", ("root_mean_squared_error",)),
    Metric("mae", _R, False, 0, None, "MAE", ("mean_absolute_error", "absolute_error")),
    Metric("r2", _R, True, None, 1, "R²", ("r2_score", "r_squared", "r²")),
)

# scikit-learn's other common scorers. The runner does not compute them, and a knowledge base gains
# one with its first result, so that a team's own metric of the same name comes first.
COMMON_METRICS = (
    *(
        Metric(f"{name}{average}", _C, True, 0, 1, title + average.replace("_", ", "))
        for name, title in (("f1", "F1"), ("precision", "Precision"), ("recall", "Recall"))
        for average in ("", "_macro", "_micro", "_weighted")
        if name + average != "f1_macro"
    ),
    *(
        Metric(f"roc_auc_{way}", _C, True, 0, 1, f"ROC AUC, {way.replace('_', ', ')}")
        for way in ("ovo", "ovo_weighted", "ovr_weighted")
    ),
    Metric("jaccard", _C, True, 0, 1, "Jaccard index"),
    Metric("mcc", _C, True, -1, 1, "Matthews correlation", ("matthews_corrcoef",)),
    Metric("kappa", _C, True, -1, 1, "Cohen's kappa", ("cohen_kappa",)),
    Metric("brier", _C, False, 0, None, "Brier score", ("brier_score", "brier_score_loss")),
    Metric("mape", _R, False, 0, None, "MAPE", ("mean_absolute_percentage_error",)),
    Metric("msle", _R, False, 0, None, "MSLE", ("mean_squared_log_error",)),
    Metric("rmsle", _R, False, 0, None, "RMSLE", ("root_mean_squared_log_error",)),
    Metric("median_absolute_error", _R, False, 0, None, "Median absolute error"),
    Metric("max_error", _R, False, 0, None, "Largest error"),
    Metric("mean_poisson_deviance", _R, False, 0, None, "Poisson deviance", ("poisson_deviance",)),
    Metric("mean_gamma_deviance", _R, False, 0, None, "Gamma deviance", ("gamma_deviance",)),
    Metric(
        "mean_tweedie_deviance",
        _R,
        False,
        0,
        None,
        "Tweedie deviance, power 1.5",
        ("tweedie_deviance", "tweedie"),
    ),
    Metric("mean_pinball_loss", _R, False, 0, None, "Pinball loss", ("pinball_loss", "pinball")),
    Metric("gini", _R, True, -1, 1, "Normalised Gini", ("normalized_gini", "normalised_gini")),
    Metric("explained_variance", _R, True, None, 1, "Explained variance"),
    Metric("d2_absolute_error", _R, True, None, 1, "D² of the absolute error"),
)

DEFAULT_METRICS = {_C: "accuracy", _R: "rmse"}
LOSS_METRICS = {Task.CLASSIFICATION: "log_loss", Task.REGRESSION: "rmse"}


def metrics_of(task: Task) -> tuple[Metric, ...]:
    return tuple(metric for metric in METRICS if metric.task == task)


@lru_cache(maxsize=4096)
def metric_key(name: str) -> str:
    """The form in which metric names are compared: `ROC-AUC` and `roc_auc` are the same."""
    return re.sub(r"[\s_.-]+", "_", name.strip().lower())


def find_metric(name: str, among: Iterable[Metric] = METRICS) -> Metric | None:
    wanted = metric_key(name)
    return next((m for m in among if wanted in map(metric_key, (m.name, *m.aliases))), None)


def with_common(known: Iterable[Metric]) -> tuple[Metric, ...]:
    """These, then the common metrics. One of these that shares a name with one stands for it."""
    metrics = list(known)
    for common in COMMON_METRICS:
        names = (common.name, *common.aliases)
        if own := next(filter(None, (find_metric(name, metrics) for name in names)), None):
            free = [name for name in names if not find_metric(name, metrics)]
            metrics[metrics.index(own)] = replace(own, aliases=(*own.aliases, *free))
        else:
            metrics.append(common)
    return tuple(metrics)


def metric_for(task: Task, name: str | None, among: Iterable[Metric] = METRICS) -> Metric:
    """The named metric, or the task's default one. Refuses a metric of the other task."""
    known = tuple(among)
    metric = find_metric(name or DEFAULT_METRICS[task], known)
    if metric is None or metric.task != task:
        cause = "is not a known metric" if metric is None else f"is a {metric.task} metric"
        choices = ", ".join(m.name for m in known if m.task == task)
        raise InputError(f"{name!r} {cause}. For {task}, use one of: {choices}.")
    return metric
