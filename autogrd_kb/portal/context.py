"""What several pages share: a dataset's heading, a job's state, and a model's code."""

from typing import Any

from autogrd_kb.advice.code import code_of
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.privacy import privacy_warnings
from autogrd_kb.datasets.relatives import duplicate_of, offered_group, sibling_of
from autogrd_kb.evaluations.champions import BestResult
from autogrd_kb.evaluations.models import Algorithm, Evaluation
from autogrd_kb.jobs.broker import queue_of
from autogrd_kb.jobs.control import may_manage
from autogrd_kb.jobs.models import Job
from autogrd_kb.jobs.presence import present
from autogrd_kb.portal.access import Request
from ranking.vocabulary.errors import InputError


def dataset_context(request: Request, dataset: Dataset) -> dict[str, Any]:
    user = request.user
    may_change = dataset.can_be_changed_by(user)
    sibling = sibling_of(user, dataset) if may_change else None
    return {
        "dataset": dataset,
        "may_change": may_change,
        "may_run": user.can_contribute and dataset.has_file and dataset.is_ready,
        "privacy_warnings": privacy_warnings(dataset),
        "duplicate": duplicate_of(user, dataset),
        "sibling": sibling,
        "offered_group": sibling and offered_group(user, dataset),
    }


def job_context(request: Request, job: Job | None) -> dict[str, Any]:
    if job is None:
        return {}
    unserved = not job.is_finished and not present()[queue_of(job.kind)]
    return {"job": job, "may_manage": may_manage(request.user, job), "no_worker": unserved}


def code_context(
    algorithm: Algorithm, params: dict[str, Any], run: Evaluation | None = None
) -> dict[str, Any]:
    """The code that builds this model, or why there is none."""
    try:
        return {"code": code_of(algorithm, params, run)}
    except InputError as error:
        return {"no_code": str(error)}


def champion_context(champion: BestResult | None) -> dict[str, Any]:
    if champion is None:
        return {}
    code = code_context(champion.algorithm, champion.params, champion.evaluation)
    return {"champion": champion, **code}
