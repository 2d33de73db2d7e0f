"""A recipe from a result's words: an algorithm's name, and the parameters that came with it."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ranking.catalogue import find_configuration
from ranking.catalogue.calls import Call, Name
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json
from ranking.catalogue.custom.description import layers
from ranking.catalogue.custom.names import class_of, is_installed, package_of
from ranking.catalogue.custom.settings import (
    ALIASES,
    LIGHTGBM,
    THREADS,
    VERBOSITY_PARAMETERS,
    defaults_of,
)
from ranking.catalogue.libraries import labels
from ranking.catalogue.recipe import Columns, Recipe
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

DIGEST = re.compile(r"#[0-9a-f]{8}$")  # stands for a value that could hold names or labels
INCIDENTAL = {
    *THREADS,
    *VERBOSITY_PARAMETERS,
    "memory",
    "transform_input",
    "train_dir",
    "num_class",
}
_BOOSTERS = {  # module, the start of the class's name, and what keeps it quiet
    "xgboost": ("xgboost", "XGB", {}),
    "xgboost-rf": ("xgboost", "XGBRF", {}),
    "lightgbm": ("lightgbm", "LGBM", {"verbose": -1}),
    "catboost": ("catboost", "CatBoost", {"verbose": 0, "allow_writing_files": False}),
}
_ACCEPT_MISSING = ("decision-tree", "random-forest", "extra-trees", "extra-tree")
_REGISTER = "Its author can share it whole with `client.register(name, pipeline)`."
_LONGEST_LITERAL = 200


def library_recipe(algorithm: str, params: Mapping[str, Any], task: Task) -> Recipe:
    """Its columns are prepared as the catalogue prepares them for such a model."""
    try:
        if entry := find_configuration(algorithm, task):
            recipe = replace(entry.recipe, model=_with_learner(entry.model, params, task))
        else:
            recipe = _from_library(algorithm, params, task)
    except InputError as reason:
        raise InputError(f"{algorithm} cannot be rebuilt: {reason}. {_REGISTER}") from None
    return recipe_from_json(recipe_to_json(recipe))


def _from_library(algorithm: str, params: Mapping[str, Any], task: Task) -> Recipe:
    name = known.name if (known := recognise(algorithm, task)) else algorithm
    model = _configured(_plain_model(name, task), params, task)
    if package_of(model.maker) == "xgboost" and task == Task.CLASSIFICATION:
        model = labels.AnyLabels(model)
    if name in (*_BOOSTERS, "hist-gradient-boosting"):
        return Recipe(model, Columns.RICH)
    return Recipe(model, Columns.UNTOUCHED if name in _ACCEPT_MISSING else Columns.STANDARDISED)


def _plain_model(name: str, task: Task) -> Call:
    kind = "classifier" if task == Task.CLASSIFICATION else "regressor"
    if name in _BOOSTERS:
        module, start, quiet = _BOOSTERS[name]
        return Name(module, start + kind.title())(**quiet)
    if not (found := _scikit_learn(kind, task).get(name)):
        raise InputError(f"it is not in the catalogue, nor a {kind} of scikit-learn or a booster")
    return found(**{"random_state": 0} if "random_state" in defaults_of(class_of(found)) else {})


@cache
def _scikit_learn(kind: str, task: Task) -> dict[str, Name]:
    from sklearn.utils import all_estimators  # slow to import

    return {
        known.name: Name(".".join(maker.__module__.split(".")[:2]), name)
        for name, maker in all_estimators(kind)
        if (known := recognise(name, task))
    }


def _with_learner(model: Call, params: Mapping[str, Any], task: Task) -> Call:
    learner = layers(model)[-1]

    def swap(value: Any) -> Any:
        match value:
            case Call() if value is learner:
                return _configured(learner, params, task)
            case Call(maker, arguments, keywords):
                return Call(maker, swap(arguments), {k: swap(v) for k, v in keywords.items()})
            case list() | tuple():
                return type(value)(map(swap, value))
        return value

    return swap(model) if params else model


def _configured(model: Call, params: Mapping[str, Any], task: Task) -> Call:
    package, settings = package_of(model.maker), dict(model.keywords)
    defaults = defaults_of(class_of(model.maker)) if is_installed(model.maker) else None
    for path, given in _own(params).items():
        name = ALIASES.get(package, {}).get(path, path)
        value = _value(name, given, task)
        is_taken = (
            defaults is None or name in defaults or (package == "lightgbm" and name in LIGHTGBM)
        )
        if name == "early_stopping_rounds" and value and package in ALIASES:
            raise InputError("it stopped early, on rows of its author's choice")
        if is_taken:
            # A stored 1.0 reads 1, which for `max_features` means one column and not all.
            is_share = type(value) is int and value == 1 and (defaults or {}).get(name) == 1.0
            settings[name] = (defaults or {})[name] if is_share else value
        elif value not in (None, "deprecated"):
            raise InputError(f"{model.maker.name} has no parameter {path!r}")
    return Call(model.maker, model.arguments, settings)


def _own(params: Mapping[str, Any]) -> dict[str, Any]:
    """Without the prefix that a pipeline gives its last step."""
    if "model" in params or "options" in params:  # as AutoGluon, H2O and Weka are imported
        raise InputError("it was built by another tool, whose settings are not the library's")
    if "pipeline" in params:
        steps = DIGEST.sub("", str(params["pipeline"])).split()
        raise InputError(f"it was scored behind steps of its own ({', '.join(steps)})")
    paths = {path: path.rpartition("__") for path in params}
    paths = {path: parts for path, parts in paths.items() if parts[2] not in INCIDENTAL}
    if len(steps := sorted({parts[0] for parts in paths.values()} - {""})) > 1:
        raise InputError(f"its parameters belong to several steps ({', '.join(steps)})")
    return {parts[2]: params[path] for path, parts in paths.items()}


def _value(name: str, given: Any, task: Task) -> Any:
    """Trackers keep every value as text, and JSON every key."""
    if isinstance(given, Mapping) and "class" in given:
        rest = {key: entry for key, entry in given.items() if key != "class"}
        known = recognise(str(given["class"]), task)
        return _configured(_plain_model(known.name if known else "", task), rest, task)
    if isinstance(given, Mapping):
        return {int(k) if re.fullmatch(r"-?[0-9]+", str(k)) else k: v for k, v in given.items()}
    if not isinstance(given, str):
        return given
    if DIGEST.match(given):
        raise InputError(f"its `{name}` was sent as a hash, since it could name columns or labels")
    if given in ("nan", "inf", "-inf"):
        return Name("numpy", "float64")(given)
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(given) if len(given) <= _LONGEST_LITERAL else given
    return given
