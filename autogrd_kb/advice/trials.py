"""Settings worth trying first: from a dataset, then its relatives, then similar tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db.models import QuerySet

from autogrd_kb.accounts.models import User
from autogrd_kb.advice.relatives import relatives_of
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.relatives import similar_datasets
from autogrd_kb.evaluations.algorithms import algorithm_named
from autogrd_kb.evaluations.boards import scored_metric
from autogrd_kb.evaluations.models import Evaluation, Metric, StoredStanding
from autogrd_kb.evaluations.runs import trials_of
from ranking.advice.trials import STUDY_DEPTH, Trial, choose_trials
from ranking.vocabulary.algorithms import name_key, recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

DEFAULT_TRIALS = 5
MAX_TRIALS = 100
STUDIES_READ = 24


@dataclass(frozen=True)
class SuggestedTrials:
    algorithm: str
    metric: str
    trials: list[Trial]


def trials(
    user: User | None,
    dataset: Dataset,
    algorithm: str,
    n: int = DEFAULT_TRIALS,
    metric: str | None = None,
) -> SuggestedTrials:
    require_ready(dataset)
    task = Task(dataset.task)
    known = algorithm_named(dataset, algorithm) or recognise(algorithm, task)
    if known is None:
        raise InputError(f"{algorithm!r} is not a known {task} algorithm. Check its name.")
    visible = Dataset.objects.visible_to(user).filter(task=dataset.task)
    tuned = StoredStanding.objects.filter(
        dataset__in=visible, algorithm__key=name_key(known.name), value__isnull=False
    ).exclude(evaluation__params="")
    kin = [each.pk for each in relatives_of(dataset, visible)]
    near = tuned.filter(dataset__in=[dataset.pk, *kin])
    chosen = scored_metric(dataset.task, metric, near if near.exists() else tuned)

    sources = {dataset.pk: "dataset"} | dict.fromkeys(kin, "relative")
    for other in similar_datasets(user, dataset):
        sources.setdefault(other.id, "similar")
    studies = list(islice(_studies(tuned, sources, chosen), STUDIES_READ))
    return SuggestedTrials(known.name, chosen.name, choose_trials(known.name, task, studies, n))


def _studies(
    tuned: QuerySet[StoredStanding], sources: dict[int, str], metric: Metric
) -> Iterator[list[Trial]]:
    """Each dataset's longest sweep: in this metric or, failing that, in another."""
    rows = tuned.values_list("dataset", "metric", "trials", "pk")
    longest = {row[0]: row[3] for row in sorted(rows, key=lambda r: (r[1] == metric.pk, *r[2:]))}
    for dataset, source in sources.items():
        if dataset in longest:
            run = Evaluation.objects.select_related("metric").get(pk=longest[dataset])
            yield [
                Trial(trial.params, source, dataset, trial.value if run.metric == metric else None)
                for trial in trials_of(run, STUDY_DEPTH)
            ]
