"""The jobs that train models and run algorithms.

Each imports its work when it starts: a web process loads this module just to cancel a job.
"""

from typing import Any

from autogrd_kb.accounts.references import names_for
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.registry import handler
from ranking.results.result import parameters_of


@handler(JobKind.TRAIN)
def train_models(attempt: Attempt) -> None:
    from autogrd_kb.advice.training import retrain_task

    payload = attempt.job.payload
    retrain_task(attempt, payload["task"], force=payload.get("force", False))


@handler(JobKind.EVALUATE)
def evaluate_algorithms(attempt: Attempt) -> None:
    from autogrd_kb.advice.verification_job import run_on_dataset

    job = attempt.job
    if job.dataset:
        run_on_dataset(attempt, job.dataset, _parameters_by_name(job, job.dataset))


def _parameters_by_name(job: Job, dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Of the job's algorithms, without any that has gone private since it was queued."""
    names = names_for(None, job.algorithms)
    known = set(Algorithm.objects.known_on(dataset).values_list("name", flat=True))
    return {
        names[each]: parameters_of(job.payload["params"].get(str(each.id), ""))
        for each in job.algorithms
        if names.get(each) in known
    }
