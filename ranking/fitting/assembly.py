"""From a table to a fitted model: search, choose the mixture, refit, and report."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ranking.fitting import final_model
from ranking.fitting.budget import Budget
from ranking.fitting.diagnostics import diagnostics
from ranking.fitting.intervals import Residuals
from ranking.fitting.leaderboard import leaderboard, results
from ranking.fitting.mixture import Mixture, mix, nested_predictions
from ranking.fitting.objective import Objective, decide, default_metric, objective_for
from ranking.fitting.plan import Plan
from ranking.fitting.predictor import Predictor
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.report import FitReport, LeaderboardRow
from ranking.fitting.schedule import sample_size
from ranking.fitting.scores import baseline, estimate
from ranking.fitting.search import Search
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.fitting.training_summary import TrainingSummary
from ranking.results.result import Result
from ranking.runner.fit_cache import FitCache
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Table
from ranking.tables.split import Split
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
) -> FitOutcome:
    """The one way to fit: offline, in the client and on the server, which differ in `knowledge`.

    `watch` is told the stage many times a second, and may raise to give the fit up.
    """

    def search_on(table: Table, rows: int | None) -> Search:
        data = replace(training, table=table)
        return Search(data, objective, budget, int(settings.seed), tell, cache or FitCache(), rows)

    def tell(search: Search, stage: str) -> None:
        watch(stage, lambda: leaderboard(search, {}))

    table = training.table
    split = table.layout.split or Split()
    metric = default_metric(table) if settings.metric in (None, "") else settings.metric
    objective = objective_for(table.task, metric, table.labels)
    objective = objective.for_target(table.target, training.weights)
    plan = Plan.of(training, knowledge(objective), settings.question, objective.loss)
    # The folds share the cores between them, and BLAS threads would change the rounding.
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        scored = search = search_on(_to_learn_from(table), sample_size(table, budget))
        search.schedule.share = _SHARE_BEFORE_A_CHECK if split.is_cautious else 1
        with search.executor:
            search.run(plan)
            search.announce("blending")
            held = search.held_out()
            mixture = mix(held, objective, plan.blends)
            outputs, decided = nested_predictions(held, objective, plan.blends)
            call, blend = final_model.fit(search, mixture)
        promised = on_random_folds = estimate(held, outputs, decided, objective)
        usual = OutOfFold.of(search.data.splitter, table.target, outputs)
        if split.is_cautious:
            scored = search_on(table, search.rows)
            outputs = _check(scored, search, plan, mixture)
            held, decided = scored.held_out(), decide(outputs, mixture.scales)
            promised = estimate(held, outputs, decided, objective)
        if promised.score is None:
            raise InputError(
                f"{objective.metric.name} cannot be computed on the held-out rows: they hold one "
                "class or one value, or it is not finite. Add rows, or fit by another metric."
            )
        rows, constant = leaderboard(scored, mixture.shares), baseline(scored.data, objective)
    has_threshold = objective.of_labels and len(table.classes) == 2
    report = FitReport(
        str(table.task),
        objective.metric.name,
        objective.metric.higher_is_better,
        table.rows,
        table.classes,
        rows,
        round(budget.spent, 2),
        *promised[:3],
        threshold=(0.5 if mixture.scales == 1.0 else mixture.scales[0]) if has_threshold else None,
        **diagnostics(held.truth, outputs, decided),
        notes=(*table.warnings, *filter(None, [_split_note(split)]), *_shortcuts(search)),
        protocol=scored.data.splitter.protocol,
        baseline=constant,
        scored_on=_scored_on(table),
        random_score=on_random_folds.score if split.is_cautious else None,
    )
    found = OutOfFold.of(scored.data.splitter, table.target, outputs)
    predictor = Predictor(
        table.layout,
        blend,
        report,
        final_model.code(call, report, training),
        replace(found, rows=training.row_ids[found.rows]),
        final_model.held_out_sample(search, mixture),
        held.weights,
        TrainingSummary.of(training, objective, settings, blend),
        objective,
    )
    if not table.classes:
        predictor.residuals = Residuals.of(table, usual, found if split.is_cautious else None)
    return FitOutcome(predictor, lambda: list(results(scored, mixture.shares)))


def _to_learn_from(table: Table) -> Table:
    """Under a cautious split the model is still chosen for the entities and dates that it knows."""
    if (split := table.layout.split) and split.is_cautious:
        return replace(table, layout=replace(table.layout, split=Split(copies=split.copies)))
    return table


def _check(harder: Search, search: Search, plan: Plan, mixture: Mixture) -> np.ndarray:
    """Try the same algorithms on harder folds, and give the model's predictions there."""
    finished = sorted(search.finished.values(), key=lambda t: -mixture.shares.get(t.name, 0))
    with harder.executor:
        harder.run(plan.again([trial.candidate for trial in finished]))
    tried = {trial.name for trial in harder.trials}
    for trial in (each for each in search.trials if each.name not in tried):
        note = trial.note or "There was no time to score it on the harder folds."
        harder.trials.append(replace(trial, out_of_fold=None, note=note))
    shares = {name: share for name, share in mixture.shares.items() if name in harder.finished}
    shares = shares or dict.fromkeys(harder.finished, 1.0)
    total = sum(shares.values())
    held = harder.held_out()
    return replace(mixture, shares={n: share / total for n, share in shares.items()}).output(held)


def _scored_on(table: Table) -> str:
    layout, split = table.layout, table.layout.split or Split()
    if layout.time_column or split.goes_forward:
        return f"later rows by {layout.time_column or split.column!r}"
    if column := layout.group_column or split.column:
        return f"rows of a new {column!r}"
    return "new rows"


def _split_note(split: Split) -> str:
    return str(split) and f"{split} For plainly shuffled folds, set split to 'random'."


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
