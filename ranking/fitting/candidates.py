"""The algorithms that can run on a table, set up for the loss and constraints asked for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ranking.catalogue import Configuration, configurations, find_configuration
from ranking.catalogue.calls import Module, Name
from ranking.catalogue.columns import VIEWS, Columns
from ranking.catalogue.libraries import compose
from ranking.catalogue.recipe import Recipe
from ranking.fitting.loss import Loss
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.record_table import USUAL
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import Candidate
from ranking.results.result import canonical_params
from ranking.runner.dealing import FOLDS
from ranking.tables import Table
from ranking.vocabulary.tasks import Task

_OVERHEAD_SECONDS = 0.05
_SECONDS_A_CELL = 1e-5  # in five folds, where no time is on record
_COST_OF_A_VIEW = 2.5  # in usual boosters, likewise
_LINEAR = {Task.CLASSIFICATION: "logistic-ridge", Task.REGRESSION: "ridge-tuned"}


def offered(
    training: TrainingData, known: PriorKnowledge, loss: Loss, signs: Mapping[int, int]
) -> dict[str, Candidate]:
    """By name. `signs` are the monotone constraints, by a column's place among the numbers."""
    table, entries = training.table, configurations(training.table.task)
    shape = (table.rows, table.features.shape[1], len(table.classes))
    averages = {entry.averaged_as for entry in entries}
    is_weighted = training.weights is not None or training.exposure is not None
    found = {
        e.name: trained_on(loss, e, signs)
        for e in entries
        if not (e.name in averages or e.obstacle(*shape) or e.recipe.install_command)
        and (e.abilities.weights or not is_weighted)
        and (e.abilities.monotone or not signs)
    }
    for own in () if signs else known.recipes:
        entry = find_configuration(own.name, table.task)
        is_ours = own.name in found and found[own.name].recipe == own.recipe
        if not (is_ours or (entry and entry.recipe == own.recipe)):
            found[own.name] = Candidate(
                own.name, own.family, own.recipe, own.params, is_teams=True, advised_as=own.name
            )

    def expected_seconds(each: Candidate) -> float:
        one = known.prospects and known.prospects.seconds(each.advised_as)
        return _OVERHEAD_SECONDS + (whole_fits(each) * one if one else _guessed_seconds(table))

    found = {name: replace(each, seconds=expected_seconds(each)) for name, each in found.items()}
    usual, costs = usual_seconds(found, table), known.blends.costs()
    for name, each in found.items():
        if each.recipe.columns in VIEWS and not each.is_teams:  # the ranking model has no times
            found[name] = replace(each, seconds=usual * costs.get(name, _COST_OF_A_VIEW))
    return found


def usual_seconds(candidates: Mapping[str, Candidate], table: Table) -> float:
    return candidates[USUAL].seconds if USUAL in candidates else _guessed_seconds(table)


def trained_on(
    loss: Loss, entry: Configuration, signs: Mapping[int, int] | None = None
) -> Candidate:
    """An entry that cannot take the loss estimates the mean, which a deviance asks for too."""
    model, settings = entry.model, dict[str, Any]()
    if loss.name in entry.abilities.losses:
        settings = {"loss": loss.name, "loss_parameter": loss.parameter}
    # What no stored parameters could rebuild gives no stored results.
    params = None if signs else canonical_params(settings)
    if signs:
        settings["monotone"] = [list(pair) for pair in signs.items()]
    model = replace(model, keywords={**model.keywords, **settings})
    if loss.name == "squared_log" and "loss" not in settings:
        logs = {"func": Name("numpy", "log1p"), "inverse_func": Name("numpy", "expm1")}
        model, params = compose.TransformedTargetRegressor(model, **logs, check_inverse=False), None
        entry = replace(entry, abilities=replace(entry.abilities, early_stopping=False))
    recipe, advised_as = replace(entry.recipe, model=model), entry.averaged_as or entry.name
    return Candidate(entry.name, entry.family, recipe, params, advised_as=advised_as)


def last_resorts(task: Task, loss: Loss, signs: Mapping[int, int]) -> list[Candidate]:
    """Quick on a few rows, and within the constraints."""
    entry = find_configuration("lightgbm-single" if signs else _LINEAR[task], task)
    dummy = Module("sklearn.dummy")
    constant = dummy.DummyClassifier() if task == Task.CLASSIFICATION else dummy.DummyRegressor()
    assert entry
    return [
        trained_on(loss, entry, signs),
        Candidate("constant", "other", Recipe(constant, Columns.RAW)),
    ]


def whole_fits(candidate: Candidate) -> int:
    """How many of the advice's fits its folds come to. Five boosters are one averaged fit."""
    return 1 if candidate.variant_of or candidate.advised_as != candidate.name else FOLDS - 1


def _guessed_seconds(table: Table) -> float:
    trees = len(table.classes) if len(table.classes) > 2 else 1
    return _SECONDS_A_CELL * table.rows * table.features.shape[1] * trees
