"""A fit's metric as data, so that a loaded model can score new rows. No function is saved."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn import metrics

from ranking.fitting.objective import Objective, objective_for
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import METRICS, Metric, find_metric, with_common
from ranking.vocabulary.tasks import Task

_FUNCTIONS = {
    name: function
    for name, function in vars(metrics).items()
    if getattr(function, "__module__", "").endswith(
        ("._classification", "._ranking", "._regression")
    )
}


@dataclass(frozen=True)
class SavedMetric:
    name: str
    higher_is_better: bool
    aliases: Sequence[str] = ()
    is_scorer: bool = False  # the user gave a scorer, so the name does not say how to compute it
    arguments: dict[str, Any] | None = None  # `make_scorer`'s, if scikit-learn has the function

    @classmethod
    def of(cls, objective: Objective, asked: Any) -> Self:
        metric, scorer = objective.metric, objective.scorer
        saved = cls(metric.name, metric.higher_is_better, metric.aliases)
        if not callable(asked) and metric.name != "mean_pinball_loss":
            return saved
        arguments = None
        if scorer._score_func is _FUNCTIONS.get(metric.name):
            arguments = _as_json({"response_method": scorer._response_method, **scorer._kwargs})
        return replace(saved, is_scorer=True, arguments=arguments)

    def objective(self, task: Task, labels: Sequence[Any]) -> Objective:
        if not self.is_scorer:
            metric = Metric(self.name, task, self.higher_is_better, aliases=tuple(self.aliases))
            known = find_metric(self.name, with_common(METRICS))
            is_known = known and (known.task, known.higher_is_better) == (
                task,
                self.higher_is_better,
            )
            return objective_for(task, known if is_known else metric, labels)
        if self.arguments is None or self.name not in _FUNCTIONS:
            raise InputError(
                f"The model was fitted by the scorer {self.name!r}, and a file holds no code. "
                "Pass that scorer, or another metric's name, as `metric`."
            )
        scorer = metrics.make_scorer(
            _FUNCTIONS[self.name], greater_is_better=self.higher_is_better, **self.arguments
        )
        return objective_for(task, scorer, labels)


def _as_json(arguments: dict[str, Any]) -> Any:
    try:
        return json.loads(json.dumps(arguments, default=_plain))
    except (TypeError, ValueError):
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError
