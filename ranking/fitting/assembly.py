"""From a table to a fitted model: search, choose the mixture, refit, and report."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from threadpoolctl import threadpool_limits

from ranking.fitting import final_model, scores
from ranking.fitting.budget import Budget
from ranking.fitting.diagnostics import diagnostics
from ranking.fitting.mixture import mix, nested_predictions
from ranking.fitting.objective import Objective, objective_for
from ranking.fitting.plan import Plan
from ranking.fitting.predictor import Predictor
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.report import FitReport, LeaderboardRow
from ranking.fitting.search import Search
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.results.result import Result
from ranking.runner.fit_cache import FitCache
from ranking.runner.out_of_fold import OutOfFold

Watch = Callable[[str, Callable[[], tuple[LeaderboardRow, ...]]], None]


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
) -> FitOutcome:
    """The one way to fit: offline, in the client and on the server, which differ in `knowledge`.

    `watch` is told the stage many times a second, and may raise to give the fit up.
    """

    def tell(search: Search, stage: str) -> None:
        watch(stage, lambda: scores.leaderboard(search, {}))

    table = training.table
    objective = objective_for(table.task, settings.metric, table.labels)
    plan = Plan.of(training, knowledge(objective), settings.question)
    search = Search(training, objective, budget, int(settings.seed), tell, cache or FitCache())
    # The folds share the cores between them, and BLAS threads would change the rounding.
    with search.executor, threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        search.run(plan)
        search.announce("blending")
        held = search.held_out()
        mixture = mix(held, objective, plan.blends)
        outputs, decided = nested_predictions(held, objective, plan.blends)
        leaderboard = scores.leaderboard(search, mixture.shares)
        call, blend = final_model.fit(search, mixture)
        sample = final_model.held_out_sample(search, mixture)
        estimate = scores.estimate(held, outputs, decided, objective)
    has_threshold = objective.of_labels and len(table.classes) == 2
    report = FitReport(
        str(table.task),
        objective.metric.name,
        objective.metric.higher_is_better,
        table.rows,
        table.classes,
        leaderboard,
        round(budget.spent, 2),
        *estimate,
        threshold=(0.5 if mixture.scales == 1.0 else mixture.scales[0]) if has_threshold else None,
        **diagnostics(held.truth, outputs, decided),
        notes=(*table.warnings, *_shortcuts(search)),
        protocol=search.data.splitter.protocol,
    )
    found = OutOfFold.of(search.data.splitter, table.target, outputs)
    predictor = Predictor(
        table.layout,
        blend,
        report,
        final_model.code(call, report, training),
        replace(found, rows=training.row_ids[found.rows]),
        sample,
    )
    return FitOutcome(predictor, lambda: list(scores.results(search, mixture.shares)))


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
