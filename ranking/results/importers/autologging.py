"""The names and parameters that MLflow's autologging writes for scikit-learn and the boosters."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ranking.results import boosters
from ranking.results.scikit_learn import WRAPPERS, essential, pipeline_label
from ranking.results.scores import ScoredSplit, split_part
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.tasks import Task

# A metric that is called after `fit` is logged as FUNCTION_VARIABLE, and `score` as CLASS_score_….
# From the second call on, "-2" and so forth follows the function, or a variable that was reused.
_ROWS, _PART = "(?:x|df|data|features)", "(?:test|holdout|validation|valid|val|eval|dev|train)"
_AFTER_TRAINING = re.compile(
    rf"(?i)(.+?)(?:-(\d+))?_(?:{_ROWS}_?({_PART})|({_PART})_?{_ROWS})(?:_\w+)?(?:-\d+)?"
)
OWN_SCORE = re.compile(r"(?:metrics\.)?([A-Z]\w+)_score")
_CLASS = re.compile(r"([A-Z]\w*)\(")
# A booster logs SET-METRIC after each round. These are its names that differ from ours.
_BOOSTER_METRICS = {
    **dict.fromkeys(("logloss", "mlogloss", "binary_logloss", "multi_logloss"), "log_loss"),
    **dict.fromkeys(("error", "merror", "binary_error", "multi_error"), "1-accuracy"),
    **{"l1": "mae", "l2": "mse"},
}
# No tag names a booster in a run that the user started. An argument of its `train` does.
BOOSTER_MARKS = {"keep_training_booster": "lightgbm", "verbose_eval": "xgboost"}


class MetricCall(NamedTuple):
    function: str
    split: ScoredSplit  # as its variable's name suggests
    number: int = 1  # among the run's calls of that function


def metric_call(name: str) -> MetricCall:
    if found := _AFTER_TRAINING.fullmatch(name[:200]):
        return MetricCall(found[1], split_part(found[3] or found[4])[1], int(found[2] or 1))
    return MetricCall(name, ScoredSplit.UNNAMED)


def split_named(name: str) -> ScoredSplit:
    """The split that a name such as `train`, `validation_0` or `X_test` stands for, if any."""
    rest, split = split_part(name)
    return split if re.fullmatch(rf"\d*|set|dataset|{_ROWS}", rest) else ScoredSplit.UNNAMED


def booster_metric(name: str) -> tuple[str, str] | None:
    """Of a name such as `valid-error`: the evaluation set, and our name for the metric."""
    rows, _, metric = name.removeprefix("metrics.").rpartition("-")
    if split_named(rows) == ScoredSplit.UNNAMED:
        return None
    return rows, _BOOSTER_METRICS.get(metric, metric)


def booster_params(
    library: str, logged: Mapping[str, Any], best_iteration: float | None
) -> dict[str, Any]:
    """Those that shaped the model. After early stopping, the scores are the best round's."""
    unwanted = {*boosters.REPORTING, "metric", "num_threads"}
    params = {
        name: value
        for name, value in boosters.obeyed(library, logged).items()
        if value is not None and name not in unwanted
    }
    if best_iteration is None:
        return params
    first = 0 if library == "xgboost" else 1
    return boosters.with_rounds(library, params, int(best_iteration) - first + 1)


def learner(name: str, params: dict[str, Any], grid: str) -> tuple[str, dict[str, Any], str]:
    """The class that learns, its own parameters, and the class whose `score` a pipeline calls.

    Autologging gives a pipeline's parameters flat, as `ridge` and `ridge__alpha`. `grid` is the
    text of the search that the run belongs to.
    """
    steps, around, scored_as = list[str](), list[dict[str, Any]](), ""
    plain = _default_steps(params, grid) if name.rpartition(".")[2] == "Pipeline" else []
    while True:
        outer = name.rpartition(".")[2] if "(" not in name else name
        inner = _last_step(params) if outer == "Pipeline" else WRAPPERS.get(outer, "")
        scored_as = scored_as or ("" if outer == "Pipeline" else outer)
        if not (found := _CLASS.match(str(params.get(inner, "")))):
            break
        own = {k: v for k, v in params.items() if k.partition("__")[0] not in (inner, "steps")}
        classes = (_CLASS.match(str(v)) for k, v in sorted(own.items()) if "__" not in k)
        steps += [step[1] for step in classes if step] if outer == "Pipeline" else [outer]
        around.append(essential(own))
        name, prefix = found[1], f"{inner}__"
        params = {k.removeprefix(prefix): v for k, v in params.items() if k.startswith(prefix)}
    if plain and len(around) == 1:
        params["pipeline"] = pipeline_label(plain)
    elif steps:
        settings = re.sub(r" at 0x\w+", "", json.dumps(around, sort_keys=True))
        params["pipeline"] = pipeline_label(steps, settings)
    return name, params, scored_as


def _step_names(params: dict[str, Any]) -> list[str]:
    """In order, or none if the logged `steps` was cut short."""
    steps = str(params.get("steps"))
    names = re.findall(r"\('([\w-]+)',", steps) if steps.endswith(")]") else []
    return [name for name in names if name in params]


def _default_steps(params: dict[str, Any], grid: str) -> list[str]:
    """The classes before the last step, if none was given a setting or is searched over."""
    names = _step_names(params)[:-1]
    calls = [str(params[name]) for name in names]
    is_plain = all(re.fullmatch(r"\w+\(\)", call) for call in calls)
    is_searched = any(f"'{name}" in grid for name in names)
    return [call.removesuffix("()") for call in calls] if is_plain and not is_searched else []


def _last_step(params: dict[str, Any]) -> str:
    """`steps` may be cut short, and is stale in a search over steps, so a learner is looked for."""
    if names := _step_names(params):
        return names[-1]
    classes = {name: _CLASS.match(str(params[name])) for name in params if "__" not in name}
    known = (
        n for n, found in classes.items() if found and any(recognise(found[1], t) for t in Task)
    )
    return next(known, "")
