"""From a stored algorithm and its parameters to something that can be shown and run."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from autogrd_kb.datasets.tables import layout_of
from autogrd_kb.evaluations.models import Algorithm, Evaluation
from autogrd_kb.evaluations.recipes import version_of
from ranking.catalogue import Configuration, find_configuration
from ranking.catalogue.custom.codec import recipe_to_show
from ranking.catalogue.custom.guard import check
from ranking.catalogue.custom.library import library_recipe
from ranking.catalogue.recipe import Recipe
from ranking.results.standings import Boards, main_protocol
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

SETTINGS_REBUILT = 20  # for one piece of advice


@dataclass(frozen=True)
class AlgorithmSettings:
    """An algorithm as the team has run or registered it."""

    params: Mapping[str, Any]
    configuration: Configuration | None = None  # if it can be built
    recipe: Mapping[str, Any] | None = None  # a registered one's JSON
    borrowed: bool = False  # from another private dataset, so it is advised here but not run


def recipe_for(algorithm: Algorithm, params: Mapping[str, Any] | None = None) -> Recipe:
    """A recipe that this machine may build. If there is none, an `InputError` says why."""
    if algorithm.retired:
        raise InputError(f"{algorithm.name} is retired. Its author or an admin can bring it back.")
    entry = _configuration(algorithm, params or {})
    if not algorithm.built_in:  # this machine may trust fewer packages than the one that took it
        check(entry.model)
    return entry.recipe


def code_of(algorithm: Algorithm, params: Mapping[str, Any], run: Evaluation | None = None) -> str:
    """With a `run`, of the model as it was run, for that dataset."""
    if run is None:
        return _configuration(algorithm, params).code(None)
    layout = layout_of(run.dataset)
    as_run = {"seed": run.seed, "raw_columns": run.raw_columns, "layout": layout}
    return _configuration(algorithm, params, **as_run).code(layout)


def settings_of(
    algorithms: Mapping[str, Algorithm], tables: Iterable[Boards]
) -> dict[str, AlgorithmSettings]:
    """By name: registered algorithms, and those whose first score in `tables` has parameters."""
    first: dict[str, dict[str, Any]] = {}
    for boards in tables:
        main = main_protocol(boards)
        for protocol in sorted(boards, key=lambda name: name != main):
            for standing in boards[protocol]:
                if standing.value is not None and standing.algorithm not in first:
                    first[standing.algorithm] = standing.parameters
    tuned = [name for name, params in first.items() if params and name in algorithms]
    settings = {name: AlgorithmSettings(first[name]) for name in tuned}
    for name in tuned[:SETTINGS_REBUILT]:
        with suppress(InputError):  # it is advised all the same, without code
            settings[name] = AlgorithmSettings(
                first[name], _configuration(algorithms[name], first[name])
            )
    for name, algorithm in algorithms.items():
        if algorithm.built_in or not algorithm.runnable:
            continue
        if version := version_of(algorithm, first.get(name, {})) or algorithm.newest:
            entry = _configuration(algorithm, version.parameters)
            settings[name] = AlgorithmSettings(version.parameters, entry, version.recipe)
    return settings


def _configuration(algorithm: Algorithm, params: Mapping[str, Any], **as_run: Any) -> Configuration:
    task = Task(algorithm.task)
    entry = find_configuration(algorithm.name, task) if algorithm.built_in else None
    if entry and not params:
        return entry
    if version := version_of(algorithm, params):
        recipe = recipe_to_show(version.recipe)
        description = f"{algorithm.description} (version {version.number})"
    else:
        recipe = library_recipe(algorithm.name, params, task, **as_run)
        description = f"{algorithm.name}, with the settings that the team found."
    made: dict[str, Any] = {
        "description": description,
        "model": recipe.model,
        "columns": recipe.columns,
    }
    if entry:
        return replace(entry, **made)
    return Configuration(algorithm.name, algorithm.family.name, algorithm.name, **made)
