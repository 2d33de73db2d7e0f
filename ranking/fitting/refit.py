"""Train a model's members again on new rows, with its weights and its threshold, and no search."""

from dataclasses import replace
from typing import Any

from ranking.advice.advice import Question
from ranking.catalogue.custom.codec import recipe_from_json
from ranking.fitting.assembly import Watch, fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.mixture import Mixture
from ranking.fitting.predictor import Predictor
from ranking.fitting.prior_knowledge import PriorKnowledge, TeamRecipe
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData, checked_exposure, row_ids
from ranking.runner.split_choice import with_split
from ranking.tables import ReadOptions, Table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

REFIT_BUDGET = 3600


def refit(
    model: Predictor,
    source: Any,
    options: ReadOptions,
    budget: Budget,
    sample_weight: Any = None,
    watch: Watch = lambda stage, leaderboard: None,
) -> Predictor:
    """Its score is measured anew, out of fold on these rows. A booster finds its rounds anew."""
    report, blend = model.report, model.blend
    training = _training_data(model, source, options, sample_weight)
    settings = FitSettings(
        model.objective_for(),
        blend.seed,
        model.training and model.training.weight_column,
        Question(),
        exposure=report.exposure,
        monotone=dict(report.monotone),
        quantile=report.quantile,
    )
    shares = {row.algorithm: row.weight for row in report.members}
    mixture = Mixture(shares)
    if report.classes:
        mixture = Mixture(shares, blend.sharpness, blend.floor, blend.scales)
    recipes = [TeamRecipe(name, "", recipe_from_json(sent)) for name, sent in model.recipes.items()]
    known = PriorKnowledge(None, tuple(recipes), tuple(shares))
    fitted = fit_model(
        training, settings, lambda _: known, budget, watch, approved=mixture
    ).predictor
    fitted.report = replace(fitted.report, threshold=report.threshold)
    if fitted.training and model.training:
        fitted.training = replace(fitted.training, metric=model.training.metric)
    return fitted


def _training_data(
    model: Predictor, source: Any, options: ReadOptions, sample_weight: Any
) -> TrainingData:
    report, layout = model.report, model.layout
    rows = model.labelled_rows(source, options, sample_weight=sample_weight)
    if absent := [name for code, name in enumerate(report.classes) if code not in rows.truth]:
        raise InputError(f"No row is of the class {listed(absent)}. Add some, or use `fit`.")
    index = rows.features.index
    if layout.rows and index.name is None:
        raise InputError(f"The rows lack {layout.rows.column!r}, which the folds go by. Add it.")
    features = rows.features if index.name else rows.features.reset_index(drop=True)
    split = layout.split or SplitRule()
    table = Table(
        features,
        rows.truth,
        Task(report.task),
        replace(layout, loader="", totals=(), split=None).summarised(features),
        len(features),
        rows.positions,
        report.classes,
        tuple(model.blend.classes) if report.classes else (),
        times=index.to_numpy() if index.name == "time" else None,
        groups=index.to_numpy() if index.name == "group" else None,
        warnings=rows.notes,
    )
    table = with_split(table, None if split.kind == "snapshot" else split)
    exposure = report.exposure and checked_exposure(table, report.exposure)
    return TrainingData(table, row_ids(source, rows.positions), rows.weights, exposure=exposure)
