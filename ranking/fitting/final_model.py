"""The model that a search ends in: its members' last fits, its code, and rows to examine it on."""

from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.catalogue.calls import Call, Module, build
from ranking.catalogue.estimator import pipeline_call
from ranking.catalogue.snippet import snippet
from ranking.fitting import blend
from ranking.fitting.importance import HeldOutSample, rows_to_examine
from ranking.fitting.mixture import Mixture
from ranking.fitting.report import FitReport
from ranking.fitting.search import Search
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import SearchTrial
from ranking.runner.cross_fit import FoldData, FoldTask
from ranking.runner.dealing import bagging_folds
from ranking.runner.folds import Splitter
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.sandbox import CallFailed

Fits = Mapping[int | None, FoldFit]  # by the bagging fold that each left out, or None

_BLEND = Module(blend.__name__)


def fit(search: Search, mixture: Mixture) -> tuple[Call, Any]:
    """The blend as data, and the fitted blend. Fitted afresh, the first gives the second."""
    table, bagging = search.table, search.data
    if bagging.splitter.is_forward:
        folds = bagging_folds(table.features.index, table.target, search.seed, search.rows)
        bagging = replace(bagging, splitter=Splitter("bagging", tuple(folds), is_bagging=True))
    fits = {name: _last_fits(search, search.finished[name], bagging) for name in mixture.shares}
    return _assembled(search, mixture, fits)


def code(call: Call, report: FitReport, training: TrainingData) -> str:
    layout, labels = training.table.layout, training.table.labels
    if labels and pd.api.types.infer_dtype(labels) not in ("string", "integer", "boolean"):
        # The pipeline hands other labels on as their places in order.
        places = pd.factorize(pd.Index(labels), sort=True)[0].tolist()
        call = replace(call, arguments=(call.arguments[0], places))
    title = ", ".join(f"{row.weight:.0%} {row.algorithm}" for row in report.members)
    return snippet(pipeline_call([("model", call)], layout), layout, title, training.weights_code)


def held_out_sample(search: Search, mixture: Mixture) -> HeldOutSample:
    """Rows of the first folds, each with a blend of the models that did not learn from them."""
    table, splitter, random = search.table, search.data.splitter, np.random.default_rng(0)
    room, blends, examined = rows_to_examine(table.features.shape[1]), [], []
    for place, fold in enumerate(splitter.order):
        fits = {name: search.finished[name].fits[place] for name in mixture.shares}
        if room > 0 and all(each.model is not None for each in fits.values()):
            examined.append(rows := random.permutation(splitter.folds[fold][1])[:room])
            _, model = _assembled(search, mixture, {name: {fold: f} for name, f in fits.items()})
            blends.append((model, table.features.iloc[rows]))
            room -= len(rows)
    rows, weights = np.concatenate(examined), search.training.weights
    return HeldOutSample(
        blends,
        table.target[rows],
        None if weights is None else weights[rows],
        replace(search.objective, least=None),
    )


def _last_fits(search: Search, trial: SearchTrial, bagging: FoldData) -> Fits:
    """A booster's folds, or one fit on all the rows. With no time for that, what the search has."""
    data, candidate = search.data, trial.candidate
    if trial.fits[0].model is None:  # only its predictions were kept from an earlier run
        first = FoldTask(candidate.recipe, data.splitter.order[0])
        trial.fits[:1] = _run(search, trial, data, [first], np.inf) or [data.fit(first)]
    kept: Fits = {fold: fit for fold, fit in enumerate(trial.fits) if fit.model is not None}
    if data.splitter.is_forward:
        is_last_resort = trial.elapsed == np.inf  # it is quick, so it can have the latest rows
        kept = {
            None: data.fit(FoldTask(candidate.recipe, None)) if is_last_resort else trial.fits[0]
        }
    if not 0 < search.schedule.refit_seconds(trial, data) < search.budget.left:
        return kept
    search.announce(f"{trial.name} on all the rows")
    folds: Any = bagging.splitter.order if candidate.stops_early else [None]
    tasks = [FoldTask(candidate.recipe, fold) for fold in folds]
    made = _run(search, trial, bagging, tasks, search.budget.seconds)
    return dict(zip(folds, made, strict=False)) or kept


def _run(
    search: Search, trial: SearchTrial, data: FoldData, tasks: list[FoldTask], until: float
) -> list[FoldFit]:
    """Those of the fits that there is time for."""
    made, fits = [], search.executor.run(data, tasks, until, trial.candidate.needs_a_child)
    with closing(fits), suppress(CallFailed):
        for each in fits:
            made += [] if each.is_cut else [each]
    return made


def _assembled(search: Search, mixture: Mixture, fits: Mapping[str, Fits]) -> tuple[Call, Any]:
    members, fitted, encoders = [], [], dict[Any, Any]()
    for name, share in mixture.shares.items():
        candidate, own = search.finished[name].candidate, fits[name]
        how: dict[str, Any] = {} if None in own else {"folds": list(own)}
        if candidate.stops_early:
            how["rounds"] = [each.model.rounds_ for each in own.values()]
        steps = dict(candidate.recipe.for_class_codes(search.table.classes).steps())
        members.append(_BLEND.Member(share, steps["encode"], steps["model"], **how))
        # Members that prepare the same rows alike share one encoder, which then runs once.
        alike = [(candidate.recipe.columns, fold, each.rows) for fold, each in own.items()]
        pairs = zip(alike, own.values(), strict=True)
        fitted.append([(encoders.setdefault(key, each.encoder), each.model) for key, each in pairs])
    settings: dict[str, Any] = {"seed": search.seed, "rows": search.rows}
    if (split := search.table.layout.split) and split.copies:
        settings["copies"] = True
    if search.table.classes:
        settings |= {"sharpness": mixture.sharpness, "floor": mixture.floor}
        labels = list(search.table.labels)
        call = _BLEND.BlendedClassifier(members, labels, scales=mixture.scales, **settings)
    else:
        if search.training.exposure:
            settings["exposure"] = search.training.exposure
        call = _BLEND.BlendedRegressor(
            members, shift=mixture.shift, least=mixture.least, **settings
        )
    return call, build(call).assemble(fitted)
