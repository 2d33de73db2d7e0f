"""What a worker does to build a model."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import local_copy, stored_copy
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import options_of, split_of
from autogrd_kb.evaluations.models import Algorithm, Source
from autogrd_kb.evaluations.names import metric_named
from autogrd_kb.evaluations.store import store
from autogrd_kb.fits.journal import JobJournal
from autogrd_kb.fits.members import MemberJobs, cache_for
from autogrd_kb.fits.model_files import keep_model, load
from autogrd_kb.fits.models import FitState, FittedModel
from autogrd_kb.fits.prior_knowledge import knowledge_for
from autogrd_kb.fits.snapshots import offered_snapshots, read_history, record_sources
from autogrd_kb.jobs.attempt import Attempt, RetryableError
from ranking.catalogue import configurations
from ranking.fitting.assembly import fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.holdout import with_holdout
from ranking.fitting.predictor import Predictor
from ranking.fitting.refit import REFIT_BUDGET, refit
from ranking.fitting.report import LeaderboardRow
from ranking.fitting.settings import FitSettings
from ranking.fitting.shared_search import SharedSearch
from ranking.fitting.training_data import read_training_data
from ranking.results.result import Result
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 1
_LEADERBOARD_SHARE = 0.02  # of the time, at most: with many trials, it is slow to compute


def build(attempt: Attempt, fitted: FittedModel) -> None:
    """Only its progress is written before the end, so the job is safe to kill."""
    dataset, is_refit = fitted.dataset, attempt.job.payload.get("refit")
    attempt.report("reading", attempt.job.progress)
    offered = offered_snapshots(fitted)
    model, scores = (_refit(attempt, fitted), []) if is_refit else _search(attempt, fitted, offered)

    attempt.report("saving", 1)
    keep_model(fitted, model)
    fitted.state, note = FitState.READY, f"Scored while model {fitted.pk} was built."
    results = [replace(each, dataset=dataset.pk, note=note) for each in scores]
    with attempt.writing():
        if offered:
            record_sources(fitted, offered)
        if Dataset.objects.still_as(dataset) is None:
            raise InputError("The dataset was corrected meanwhile. Build the model again.")
        fitted.save()
        if results := _new(results, dataset):
            try:
                store(fitted.owner, results, source=Source.FIT)
            except InputError:  # the model is worth more than its scores
                logger.warning("The scores of model %d were refused.", fitted.pk, exc_info=True)
        audit.record(fitted.owner, Action.MODEL_FITTED, fitted, dataset_id=dataset.pk)


def _search(
    attempt: Attempt, fitted: FittedModel, offered: list[Dataset]
) -> tuple[Predictor, list[Result]]:
    budget, dataset = Budget(fitted.budget), fitted.dataset
    require_ready(dataset)
    metric = None if attempt.job.payload.get("default_metric") else fitted.metric.definition
    settings = FitSettings(metric, fitted.seed, fitted.weight_column or None, **fitted.options)
    if offered:
        training = read_history(fitted, offered, settings, budget)
    else:
        options, split = replace(options_of(dataset), task=Task(dataset.task)), split_of(dataset)
        with stored_copy(dataset) as path:
            training = read_training_data(path, options, settings, dataset.file_name, split)
    if fitted.holdout:
        with local_copy(fitted.holdout) as path:
            training = with_holdout(training, path, options_of(dataset), settings)
    if metric is None:
        fitted.metric = metric_named(dataset.task, training.objective(settings).metric.name)
    known = knowledge_for(dataset, fitted.metric)
    cache, watch = cache_for(attempt, fitted), _ProgressReporter(attempt, fitted, budget)
    journal, helpers = JobJournal(attempt, cache), MemberJobs(attempt, fitted, cache)
    search = partial(SharedSearch, journal=journal, helpers=helpers)
    outcome = fit_model(training, settings, lambda _: known, budget, watch, cache, None, search)
    if not offered:
        cache.save()
    usable = Algorithm.objects.known_on(dataset).values_list("name", flat=True)
    if {recipe.name for recipe in known.recipes}.difference(usable):
        raise RetryableError("A recipe went private while the model was built.")
    # Scores on the rows of several snapshots are not one dataset's, so they are not stored.
    return outcome.predictor, [] if offered else outcome.results()


def _refit(attempt: Attempt, fitted: FittedModel) -> Predictor:
    if fitted.refit_of is None:
        raise InputError("The model that was to be refitted has been deleted. Build a new one.")
    approved, budget = load(fitted.refit_of), Budget(REFIT_BUDGET)
    watch = _ProgressReporter(attempt, fitted, budget)
    with stored_copy(fitted.dataset) as path:
        return refit(approved, path, options_of(fitted.dataset), budget, watch=watch)


def _new(results: list[Result], dataset: Dataset) -> list[Result]:
    """Less those that `verify` or an earlier fit has stored, or whose name the team had first."""
    entries = [entry.name for entry in configurations(Task(dataset.task))]
    own = Algorithm.objects.known_on(dataset).filter(built_in=False, name__in=entries)
    taken = set(own.values_list("name", flat=True))
    results = [each for each in results if each.algorithm not in taken]
    runs = dataset.evaluations.live().filter(source__in=[Source.RUNNER, Source.FIT])
    fields = ("algorithm__name", "metric__name", "params", "protocol")
    known = set(runs.exclude(value=None).values_list(*fields))
    return [r for r in results if (r.algorithm, r.metric, r.params, r.protocol) not in known]


class _ProgressReporter:
    """Shows users how the search goes. `Attempt` raises when the job is no longer wanted."""

    def __init__(self, attempt: Attempt, fitted: FittedModel, budget: Budget) -> None:
        self.attempt, self.budget = attempt, budget
        self.row = FittedModel.objects.filter(pk=fitted.pk)
        self.stage, self.reported = "", 0.0
        self.leaderboard_stage, self.leaderboard_due = "", 0.0

    def __call__(self, stage: str, leaderboard: Callable[[], tuple[LeaderboardRow, ...]]) -> None:
        if stage != self.leaderboard_stage and (now := self.budget.spent) >= self.leaderboard_due:
            entries = [asdict(entry) for entry in leaderboard()]
            self.leaderboard_stage = stage
            self.leaderboard_due = now + (self.budget.spent - now) / _LEADERBOARD_SHARE
            with self.attempt.writing():
                self.row.update(report={"leaderboard": entries})
        if stage != self.stage or self.budget.spent > self.reported + _REPORT_SECONDS:
            self.stage, self.reported = stage, self.budget.spent
            self.attempt.report(stage, self.reported / self.budget.seconds)
