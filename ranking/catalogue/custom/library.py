"""A recipe from a result's words: an algorithm's name, and the parameters that came with it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ranking.catalogue import find_configuration
from ranking.catalogue.calls import Call, Name
from ranking.catalogue.custom import inputs
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json
from ranking.catalogue.custom.description import layers
from ranking.catalogue.custom.names import class_of, package_of
from ranking.catalogue.custom.parameters import ParameterReader
from ranking.catalogue.custom.settings import defaults_of
from ranking.catalogue.libraries import labels
from ranking.catalogue.recipe import Recipe
from ranking.results.boosters import main_name
from ranking.tables.table import Layout
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

_BOOSTERS = {  # module, the start of the class's name, and what keeps it quiet
    "xgboost": ("xgboost", "XGB", {}),
    "xgboost-rf": ("xgboost", "XGBRF", {}),
    "lightgbm": ("lightgbm", "LGBM", {"verbose": -1}),
    "catboost": ("catboost", "CatBoost", {"verbose": 0, "allow_writing_files": False}),
}
_REGISTER = "Its author can share it whole with `client.register(name, pipeline)`."


def library_recipe(
    algorithm: str,
    params: Mapping[str, Any],
    task: Task,
    *,
    seed: int | None = None,
    raw_columns: bool = False,
    layout: Layout | None = None,
) -> Recipe:
    """`seed` and `raw_columns` are the result's, and `layout` is that of the table to be fitted."""
    reader = ParameterReader(partial(_plain_model, task=task), has_exact_types=raw_columns)
    own = {name: value for name, value in params.items() if name != "pipeline"}
    try:
        steps = inputs.steps_before(params.get("pipeline"))
        if entry := find_configuration(algorithm, task):
            if steps:
                raise InputError("it was scored behind steps of its own")
            recipe = replace(entry.recipe, model=_with_learner(entry.model, own, reader))
        else:
            name = known.name if (known := recognise(algorithm, task)) else algorithm
            learner = reader.configured(_plain_model(name, task, seed), own)
            if steps:
                recipe = inputs.behind_steps(name, _for_any_labels(learner), steps)
            else:
                recipe = inputs.prepared(name, learner, raw_columns, layout)
                recipe = replace(recipe, model=_for_any_labels(recipe.model))
    except InputError as reason:
        raise InputError(f"{algorithm} cannot be rebuilt: {reason}. {_REGISTER}") from None
    return recipe_from_json(recipe_to_json(recipe))


def _for_any_labels(model: Call) -> Call:
    needs_codes = package_of(model.maker) == "xgboost" and model.maker.name.endswith("Classifier")
    return labels.AnyLabels(model) if needs_codes else model


def _plain_model(algorithm: str, task: Task, seed: int | None = None) -> Call:
    name = known.name if (known := recognise(algorithm, task)) else algorithm
    kind = "classifier" if task == Task.CLASSIFICATION else "regressor"
    if name in _BOOSTERS:
        module, start, quiet = _BOOSTERS[name]
        seeded = {} if seed is None else {main_name(module, "random_state"): seed}
        return Name(module, start + kind.title())(**quiet, **seeded)
    if not (found := _scikit_learn(kind, task).get(name)):
        raise InputError(f"it is not in the catalogue, nor a {kind} of scikit-learn or a booster")
    is_random = "random_state" in defaults_of(class_of(found))
    return found(random_state=seed or 0) if is_random else found()


@cache
def _scikit_learn(kind: str, task: Task) -> dict[str, Name]:
    from sklearn.utils import all_estimators  # slow to import

    return {
        known.name: Name(".".join(maker.__module__.split(".")[:2]), name)
        for name, maker in all_estimators(kind)
        if (known := recognise(name, task))
    }


def _with_learner(model: Call, params: Mapping[str, Any], reader: ParameterReader) -> Call:
    learner = layers(model)[-1]

    def swap(value: Any) -> Any:
        match value:
            case Call() if value is learner:
                return reader.configured(learner, params)
            case Call(maker, arguments, keywords):
                return Call(maker, swap(arguments), {k: swap(v) for k, v in keywords.items()})
            case list() | tuple():
                return type(value)(map(swap, value))
        return value

    return swap(model) if params else model
