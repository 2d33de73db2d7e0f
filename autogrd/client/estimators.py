"""What a scikit-learn estimator is called, and the parameters that set it apart.

Parameters can hold column names and labels, as `class_weight` and `ColumnTransformer` do. Anything
that might is sent only as a digest: enough to tell a repeat from another trial. Only if the server
has the table itself are the learner's class weights and constraints sent as they are.
"""

import inspect
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from numbers import Real
from types import CodeType
from typing import Any

import numpy as np

from autogrd.client.library_words import is_library_option
from ranking.catalogue import configurations
from ranking.catalogue.calls import build
from ranking.results import boosters
from ranking.results.result import COUNT_OR_SHARE, Result, canonical_params
from ranking.results.scikit_learn import (
    BY_COLUMN,
    WRAPPERS,
    digest,
    essential,
    pipeline_label,
    seed_of,
)
from ranking.vocabulary.tasks import Task

_MAY_NAME_DATA = re.compile("label|col|feature_name|target|categorical|fill_value|weight|prior")
_OPTION = re.compile(r"[\w:.+-]{1,40}")
_MAY_LIST_DATA = re.compile("label|col|feature_name|target|fill_value|class_names")
_POSITIONS = re.compile(r"[-\d,: ()\[\]]+")  # constraints as text, such as "(1,0,-1)"
# Fitting an XGBClassifier sets its objective to the one of these that suits the classes.
_SET_BY_FITTING = ("binary:logistic", "multi:softprob")
_LABEL = re.compile(r"([A-Z]\w* )+#[0-9a-f]{8}")
_LONGEST_LIST = 16
_LONGEST_BY_COLUMN = 6_000  # characters


def result_of(estimator: Any, is_uploaded: Callable[[], bool]) -> Result:
    """All that a result says of its estimator."""
    name, params = identify(estimator, is_uploaded)
    result = Result("", name, "", params=canonical_params(params))
    if _catalogue_name(estimator):
        return result
    return replace(result, seed=seed_of(_unwrapped(estimator)[0].get_params()), raw_columns=True)


def identify(
    estimator: Any, is_uploaded: Callable[[], bool] = lambda: False
) -> tuple[str, dict[str, Any]]:
    """The catalogue's name for it, or else the class that learns, with its unusual parameters."""
    if name := _catalogue_name(estimator):
        return name, {}
    learner, names, around = _unwrapped(estimator)
    chosen = _as_stopped(learner, _chosen(learner))
    params = {name: _shareable(name, value) for name, value in chosen.items()}
    for name in params.keys() & {*BY_COLUMN, "class_weight", "class_weights"}:
        is_hidden = params[name] == _digest(chosen[name])
        if is_hidden and len(_whole(chosen[name])) <= _LONGEST_BY_COLUMN and is_uploaded():
            params[name] = chosen[name]
    if around:
        is_plain = all(settings == f"{kind}[]" for kind, settings in around)
        settings = "" if is_plain else _whole(around)
        params["pipeline"] = pipeline_label(names if is_plain else dict.fromkeys(names), settings)
    return type(learner).__name__, params


def _unwrapped(estimator: Any) -> tuple[Any, list[str], list[tuple[str, str]]]:
    """The estimator that learns, the classes before and around it, and their settings."""
    names: list[str] = []
    around: list[tuple[str, str]] = []
    while True:
        kind = type(estimator).__name__
        inner = WRAPPERS.get(kind)
        if getattr(estimator, "steps", None):
            *before, estimator = (step for _, step in estimator.steps)
            before = list(filter(_is_estimator, before))
            names += [name for step in before for name in _classes(step)]
            around += [(type(step).__name__, _whole(step)) for step in before]
        elif inner and getattr(estimator, inner) is not None:
            names.append(kind)
            around.append(
                (kind, _whole({k: v for k, v in _chosen(estimator).items() if k != inner}))
            )
            estimator = getattr(estimator, inner)
        else:
            return estimator, names, around


def _as_stopped(model: Any, chosen: dict[str, Any]) -> dict[str, Any]:
    """A booster that has stopped early is the same as one with just the rounds that it kept."""
    package = _package(model)
    if package == "xgboost" and hasattr(model, "best_iteration"):
        callbacks = chosen.get("callbacks", ())
        if all(type(each).__name__ == "EarlyStopping" for each in callbacks):
            chosen = {name: value for name, value in chosen.items() if name != "callbacks"}
        return boosters.with_rounds(package, chosen, model.best_iteration + 1)
    if package == "lightgbm" and getattr(model, "best_iteration_", None):
        return boosters.with_rounds(package, chosen, model.best_iteration_)
    if package == "catboost" and model.is_fitted() and not chosen.get("eval_fraction"):
        used = model.get_all_params()
        if used["use_best_model"] or model.tree_count_ < used["iterations"]:
            # It chooses these two from the number of rounds that it was allowed.
            chosen = {name: value for name, value in chosen.items() if name != "eta"} | {
                name: used[name] for name in ("learning_rate", "leaf_estimation_iterations")
            }
            return boosters.with_rounds(package, chosen, model.tree_count_)
    return chosen


def _package(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def concealed(params: Mapping[str, Any]) -> dict[str, Any]:
    """A tracker's parameters may hold any text, so all but the usual words become digests."""

    def shown(name: str, value: Any) -> Any:
        if not isinstance(value, str) or is_library_option(value) or _is_by_position(name, value):
            return _shareable(name, value)
        return value if name == "pipeline" and _LABEL.fullmatch(value) else _digest(value)

    return {name: shown(name, value) for name, value in params.items()}


def _classes(step: Any) -> Iterator[str]:
    """A step's class, and those of the steps inside it."""
    if not hasattr(step, "steps"):
        yield type(step).__name__
    for holder in ("steps", "transformers", "transformer_list"):
        for _, inner, *_ in getattr(step, holder, None) or ():
            if _is_estimator(inner):
                yield from _classes(inner)


def _catalogue_name(estimator: Any) -> str | None:
    """Whether it is what `Advice.estimator` gave, unchanged but for the columns that it takes."""
    steps = getattr(estimator, "steps", None) or [("", None)]
    return _catalogue().get(_whole(steps[1:])) if steps[0][0] == "parse" else None


@cache
def _catalogue() -> dict[str, str]:
    entries = (entry for task in Task for entry in configurations(task))
    return {
        _whole([(name, build(step)) for name, step in entry.recipe.steps()]): entry.name
        for entry in entries
        if not entry.recipe.install_command
    }


def _chosen(estimator: Any) -> dict[str, Any]:
    """The parameters that differ from the constructors' defaults."""
    defaults: dict[str, Any] = {}
    for kind in reversed(type(estimator).__mro__):
        if inspect.isfunction(constructor := vars(kind).get("__init__")):
            defaults |= {
                p.name: p.default for p in inspect.signature(constructor).parameters.values()
            }
    is_xgb_classifier = any(kind.__name__ == "XGBClassifier" for kind in type(estimator).__mro__)
    given = boosters.obeyed(_package(estimator), estimator.get_params(deep=False))
    return {
        name: value
        for name, value in essential(given).items()
        if not _is_default(name, value, defaults.get(name))
        and not (name == "objective" and is_xgb_classifier and value in _SET_BY_FITTING)
    }


def _is_default(name: str, value: Any, default: Any) -> bool:
    is_retyped = isinstance(value, float) != isinstance(default, float)
    return _whole(value) == _whole(default) and not (is_retyped and COUNT_OR_SHARE.search(name))


def _shareable_params(estimator: Any) -> dict[str, Any]:
    return {name: _shareable(name, value) for name, value in _chosen(estimator).items()}


def _shareable(name: str, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if _is_estimator(value):
        return {"class": type(value).__name__, **_shareable_params(value)}
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real) and "label" not in name:
        return value if math.isfinite(value) else str(value)
    if _is_by_position(name, value):
        return value
    if isinstance(value, str):
        is_option = _OPTION.fullmatch(value) and not _MAY_NAME_DATA.search(name)
        if is_option or (is_library_option(value) and "label" not in name):
            return value
    is_short_list = isinstance(value, list | tuple) and len(value) <= _LONGEST_LIST
    is_numbers = is_short_list and all(isinstance(item, Real) for item in value)
    if is_numbers and not _MAY_LIST_DATA.search(name):
        return [_shareable(name, item) for item in value]
    return _digest(value)


def _is_by_position(name: str, value: Any) -> bool:
    """Whether it points at columns, and names none."""

    def is_numeric(item: Any) -> bool:
        is_list = isinstance(item, list | tuple | set)
        return all(map(is_numeric, item)) if is_list else isinstance(item, Real)

    if boosters.main_name("lightgbm", name) not in BY_COLUMN:
        return False
    is_plain = _POSITIONS.fullmatch(value) if isinstance(value, str) else is_numeric(value)
    return bool(is_plain) and len(_whole(value)) <= _LONGEST_BY_COLUMN


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _digest(value: Any) -> str:
    return digest(_whole(value))


def _whole(value: Any) -> str:
    """Like `repr`, but never shortened, and the same in every process."""
    if hasattr(value, "tolist") and not isinstance(value, type):  # pandas too shortens its repr
        value = value.tolist()
    if inspect.isfunction(value):  # every lambda has the same name
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        is_named = "<" not in value.__qualname__
        parts = [value.__code__, value.__defaults__, [h for h in held if h is not value]]
        return f"<function {value.__qualname__}>" if is_named else _whole(parts)
    if isinstance(value, CodeType):
        return _whole([value.co_code.hex(), value.co_consts, value.co_names])
    if isinstance(value, partial):
        return _whole([value.func, value.args, value.keywords])
    if isinstance(value, set | frozenset):
        return str(sorted(map(_whole, value)))
    if _is_estimator(value):
        return f"{type(value).__name__}{_whole(_chosen(value))}"
    if isinstance(value, Mapping):
        return str(sorted(f"{key!r}: {_whole(item)}" for key, item in value.items()))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_whole, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = repr(value)
    if " object at 0x" in text and hasattr(value, "__dict__"):
        text = f"{type(value).__name__}{vars(value)}"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)
