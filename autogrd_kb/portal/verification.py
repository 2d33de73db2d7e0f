"""A dataset's latest run by the workers, algorithm by algorithm."""

from dataclasses import dataclass

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.references import names_for
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import split_of
from autogrd_kb.evaluations.models import Metric, Source
from autogrd_kb.jobs.models import Job, JobKind, State
from ranking.runner.dealing import FOLDS
from ranking.vocabulary.tasks import Task


@dataclass(frozen=True)
class RunState:
    algorithm: str
    state: str  # a result's status, or "running", "waiting" or "not measured"
    value: float | None
    best: bool
    error: str


@dataclass(frozen=True)
class VerificationProgress:
    job: Job
    trials: list[RunState]


def latest_verification(
    user: User, dataset: Dataset, metric: Metric
) -> VerificationProgress | None:
    jobs = Job.objects.filter(dataset=dataset, kind=JobKind.EVALUATE)
    job = jobs.unfinished().last() or jobs.first()
    if job is None:
        return None
    known = names_for(user, job.algorithms)
    names = [known[each] for each in job.algorithms if each in known]
    runs = dataset.evaluations.live().filter(metric=metric, source__in=[Source.RUNNER, Source.FIT])
    columns = ("algorithm__name", "status", "value", "error")
    done = {row[0]: row[1:] for row in runs.order_by("pk").values_list(*columns)}
    values = {name: value for name, (_, value, _) in done.items() if value is not None}
    best = (max if metric.higher_is_better else min)(values.values(), default=None)
    if values and best not in map(values.get, names):
        # An earlier run still leads, and the new ones are shown against it.
        names = [next(name for name, value in values.items() if value == best), *names]

    trials = []
    for name in names:
        state, value, error = done.get(name) or (_state_without_result(job, name), None, "")
        leads = job.is_finished and value is not None and value == best
        trials.append(RunState(name, state, value, leads, error))
    return VerificationProgress(job, trials)


def folds_in_words(dataset: Dataset) -> str:
    split = split_of(dataset)
    if column := dataset.layout.get("time_column") or (split.goes_forward and split.column):
        how = f"in the order of “{column}”: each is scored on later rows than it learned from"
    elif column := dataset.layout.get("group_column") or split.column:
        how = f"with all the rows of one “{column}” kept together"
    elif split.copies:
        how = "shuffled, with the copies of a row kept together"
    elif dataset.task == Task.CLASSIFICATION:
        how = "shuffled, with the same mix of classes in each"
    else:
        how = "shuffled at random"
    return f"{FOLDS} folds, {how}"


def _state_without_result(job: Job, name: str) -> str:
    if job.is_finished:
        return "not measured"
    return "running" if job.state == State.RUNNING and name in job.stage.split() else "waiting"
