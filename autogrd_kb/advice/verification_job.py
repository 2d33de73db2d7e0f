"""Cross-validate algorithms on a stored dataset, and keep each result as it comes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autogrd_kb.advice.code import recipe_for
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import read_whole
from autogrd_kb.evaluations.models import Algorithm, Source
from autogrd_kb.evaluations.store import store
from autogrd_kb.fit_cache.cache import DatasetFitCache
from autogrd_kb.jobs.attempt import Attempt, RetryableError
from ranking.catalogue import find_configuration
from ranking.catalogue.recipe import Recipe
from ranking.results.result import canonical_params
from ranking.runner.runner import Interrupted, Runner
from ranking.tables import Table
from ranking.vocabulary.errors import InputError

_KILLED = "The process crashed (Killed)."  # which release 1.0 stored as the algorithm's failure


def run_on_dataset(
    attempt: Attempt, dataset: Dataset, wanted: Mapping[str, Mapping[str, Any]]
) -> None:
    """`wanted` has each algorithm's parameters, by its name."""
    require_ready(dataset)
    attempt.report("reading", 0)
    table, cache = read_whole(dataset), DatasetFitCache(dataset)
    recipes, interrupted = _recipes(dataset, table, wanted), []
    with Runner(table, cache=cache) as runner:
        protocol = runner.splitter.protocol
        for done, (name, recipe) in enumerate(recipes.items()):
            params = canonical_params(wanted[name])
            if _has_run(dataset, name, params, protocol):
                continue
            attempt.report(f"running {name} ({done + 1} of {len(recipes)})", done / len(recipes))
            try:
                run = runner.run(name, recipe, should_stop=attempt.should_stop)
            except Interrupted as cause:
                interrupted.append(f"{name} did not finish, through no fault of its own: {cause}")
                continue
            cache.save()
            results = [
                replace(r, params=params) for r in run.results(dataset.pk, table.task, protocol)
            ]
            with attempt.writing():
                if Dataset.objects.still_as(dataset) is None:
                    raise InputError("The dataset was corrected meanwhile. Run this again.")
                if not _has_run(dataset, name, params, protocol):  # another job may be quicker
                    store(attempt.job.owner, results, source=Source.RUNNER)
    if interrupted:
        raise RetryableError(" ".join(interrupted))


def _recipes(
    dataset: Dataset, table: Table, wanted: Mapping[str, Mapping[str, Any]]
) -> dict[str, Recipe]:
    """Of those that can run on this table, and on this machine."""
    known = Algorithm.objects.known_on(dataset).filter(name__in=wanted).select_related("family")
    # A registered recipe runs also where a private dataset had its name first.
    by_name = {each.name: each for each in sorted(known, key=lambda each: each.runnable)}
    recipes, obstacles = {}, []
    for name, params in wanted.items():
        try:
            recipes[name] = _recipe(by_name.get(name), name, params, table)
        except InputError as obstacle:
            obstacles.append(str(obstacle))
    if not recipes:
        raise InputError(f"Nothing that was asked for can run on this table. {' '.join(obstacles)}")
    return recipes


def _recipe(
    algorithm: Algorithm | None, name: str, params: Mapping[str, Any], table: Table
) -> Recipe:
    if algorithm is None or not (algorithm.runnable or params):
        raise InputError(f"{name} is no longer in the catalogue.")
    entry = find_configuration(name, table.task)
    if entry and (why := entry.obstacle(table.rows, table.features.shape[1], len(table.classes))):
        raise InputError(why)
    recipe = recipe_for(algorithm, params)
    if recipe.install_command:
        raise InputError(f"{name} needs `{recipe.install_command}` on the workers' machine.")
    return recipe


def _has_run(dataset: Dataset, name: str, params: str, protocol: str) -> bool:
    """A run of release 1.0, which kept no folds, is made again so that it can be compared."""
    runs = dataset.evaluations.live().filter(
        source__in=[Source.RUNNER, Source.FIT],
        algorithm__name=name,
        params=params,
        protocol=protocol,
    )
    outcomes = runs.values_list("value", "folds", "error")
    return any(folds or (value is None and error != _KILLED) for value, folds, error in outcomes)
