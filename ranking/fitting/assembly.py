"""From a table to a fitted model: search, choose the mixture, refit, and report."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from threadpoolctl import threadpool_limits

from ranking.catalogue.custom.codec import recipe_to_json
from ranking.catalogue.packages import distribution_of
from ranking.fitting import final_model
from ranking.fitting.budget import Budget
from ranking.fitting.diagnostics import diagnostics
from ranking.fitting.engineering_note import engineering_notes
from ranking.fitting.holdout import report_on_holdout
from ranking.fitting.intervals import HeldOutErrors
from ranking.fitting.leaderboard import blend_record, leaderboard, results
from ranking.fitting.mixture import Mixture
from ranking.fitting.objective import Objective
from ranking.fitting.plan import Plan
from ranking.fitting.predictor import Predictor
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.report import FitReport, LeaderboardRow
from ranking.fitting.schedule import sample_size
from ranking.fitting.scores import baseline
from ranking.fitting.search import Search
from ranking.fitting.selection import Validated, on_harder_folds, select, to_learn_from
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.fitting.training_summary import TrainingSummary
from ranking.results.result import Result
from ranking.runner.fit_cache import FitCache
from ranking.tables import Table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError

Watch = Callable[[str, Callable[[], tuple[LeaderboardRow, ...]]], None]

_SHARE_BEFORE_A_CHECK = 0.55  # of the budget, where harder folds are to follow


@dataclass(frozen=True)
class FitOutcome:
    predictor: Predictor
    results: Callable[[], list[Result]]  # the algorithms' own scores, for a knowledge base


def fit_model(
    training: TrainingData,
    settings: FitSettings,
    knowledge: Callable[[Objective], PriorKnowledge],
    budget: Budget,
    watch: Watch = lambda stage, leaderboard: None,
    cache: FitCache | None = None,
    approved: Mixture | None = None,
    make_search: Callable[..., Search] = Search,
) -> FitOutcome:
    """The one way to fit: offline, in the client and on the server, which differ in `knowledge`.

    `watch` is told the stage many times a second, and may raise to give the fit up. A refit gives
    the `approved` mixture, which is then not chosen again. The server makes a `SharedSearch`.
    """

    def search_on(table: Table, rows: int | None) -> Search:
        data = replace(training, table=table)
        seed, known_fits = int(settings.seed), cache or FitCache()
        return make_search(data, objective, budget, seed, tell, known_fits, rows)

    def tell(search: Search, stage: str) -> None:
        watch(stage, lambda: leaderboard(search, {}))

    table, objective = training.table, training.objective(settings)
    is_cautious = (table.layout.split or SplitRule()).is_cautious
    plan = Plan.of(training, knowledge(objective), settings, objective.loss, budget.seconds)
    # The folds share the cores between them, and BLAS threads would change the rounding.
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        search = search_on(to_learn_from(table), sample_size(table, budget))
        search.schedule.share = _SHARE_BEFORE_A_CHECK if is_cautious else 1
        with search.executor:
            search.run(plan)
            search.announce("blending")
            mixture, usual = select(search, plan, approved)
            call, blend = final_model.fit(search, mixture)
        promised = usual
        if is_cautious:
            promised = on_harder_folds(search_on(table, search.rows), search, plan, mixture)
        report = _report(training, settings, search, mixture, promised)
        if is_cautious:
            report = replace(report, random_score=usual.estimate.score)
        summary = TrainingSummary.of(training, objective, settings, blend)
    found, members = promised.out_of_fold, [search.finished[n].candidate for n in mixture.shares]
    snapshots = None if training.snapshots is None else training.snapshots[found.rows]
    predictor = Predictor(
        table.layout,
        blend,
        report,
        final_model.code(call, report, training),
        replace(found, rows=training.row_ids[found.rows], snapshots=snapshots),
        final_model.held_out_sample(search, mixture),
        promised.weights,
        summary,
        replace(objective, least=None),  # the blend keeps to it by itself
        recipes={each.name: recipe_to_json(each.recipe) for each in members if each.is_teams},
    )
    if not table.classes:
        predictor.residuals = HeldOutErrors.of(
            table, usual.out_of_fold, found if is_cautious else None
        )
    if training.holdout:
        report_on_holdout(predictor, training.holdout)
    return FitOutcome(predictor, lambda: list(results(promised.search, mixture.shares)))


def _report(
    training: TrainingData,
    settings: FitSettings,
    search: Search,
    mixture: Mixture,
    promised: Validated,
) -> FitReport:
    table, objective, found = training.table, search.objective, promised.out_of_fold
    if promised.estimate.score is None:
        raise InputError(
            f"{objective.metric.name} cannot be computed on the held-out rows: they hold one "
            "class or one value, or it is not finite. Add rows, or fit by another metric."
        )
    has_threshold = objective.of_labels and len(table.classes) == 2
    rows, constant = (
        leaderboard(promised.search, mixture.shares),
        baseline(promised.search.data, objective),
    )
    return FitReport(
        str(table.task),
        objective.metric.name,
        objective.metric.higher_is_better,
        table.rows,
        table.classes,
        rows,
        round(search.budget.spent, 2),
        *promised.estimate[:3],
        threshold=(0.5 if mixture.scales == 1.0 else mixture.scales[0]) if has_threshold else None,
        **diagnostics(found.truth, found.predictions, promised.decided),
        notes=(*table.warnings, *_notes(table, search, mixture), *_shortcuts(search)),
        protocol=promised.search.data.splitter.protocol,
        baseline=constant,
        scored_on=_scored_on(table),
        exposure=training.exposure,
        monotone=tuple((str(name), int(sign)) for name, sign in settings.monotone.items()),
        quantile=settings.quantile,
        history=training.history,
        blend_record=blend_record(search),
    )


def _scored_on(table: Table) -> str:
    layout, split = table.layout, table.layout.split or SplitRule()
    if split.kind == "snapshot":
        return "the next snapshot"
    if layout.time_column or split.goes_forward:
        return f"later rows by {layout.time_column or split.column!r}"
    if column := layout.group_column or split.column:
        return f"rows of a new {column!r}"
    return "new rows"


def _notes(table: Table, search: Search, mixture: Mixture) -> Iterator[str]:
    if split := str(table.layout.split or ""):
        yield f"{split} For plainly shuffled folds, set split to 'random'."
    yield from engineering_notes(search.finished)
    recipes = (search.finished[name].candidate.recipe for name in mixture.shares)
    if extras := sorted({distribution_of(each) for recipe in recipes for each in recipe.extras}):
        yield f"To open this model's file, a machine needs `pip install {' '.join(extras)}`."


def _shortcuts(search: Search) -> Iterator[str]:
    folds = len(search.data.splitter.folds)
    if search.rows:
        yield f"The model learned from {search.rows:,} of the {search.table.rows:,} rows."
    if any(trial.is_flattered(search.data) for trial in search.finished.values()):
        yield "There was time for one fold only, so early stopping flatters the score a little."
    elif folds < search.folds_dealt:
        yield f"There was time for {folds} of the {search.folds_dealt} folds."
    if search.budget.is_interrupted:
        yield "The search was interrupted. This is the best model so far."
    elif search.is_bound:
        yield "The budget ended the search. More time may give a better model."
