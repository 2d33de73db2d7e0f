"""The jobs that build a model and predict with it.

Each imports its work when it starts: a web process loads this module just to cancel a job.
"""

from typing import Any

from autogrd_kb.fit_cache.models import CachedFit
from autogrd_kb.fits.models import FitState, FittedModel, Prediction
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.registry import handler
from ranking.vocabulary.errors import InputError


def _unfinished(job: Job) -> Any:
    """What the job is to make, unless an attempt that was killed at its very end has made it."""
    kind = FittedModel if job.kind == JobKind.FIT else Prediction
    return kind.objects.filter(pk=job.payload["id"]).exclude(state=FitState.READY)


def _mark_failed(job: Job, reason: str) -> None:
    _unfinished(job).update(state=FitState.FAILED, error=reason or "The job failed.")


def _clear_up(job: Job) -> None:
    """The members' jobs go first, so that none of them writes afterwards."""
    job.parts.all().delete()
    CachedFit.objects.filter(job=job).delete()
    Job.objects.filter(pk=job.pk).update(checkpoint={})


def _give_up_fit(job: Job, reason: str) -> None:
    _clear_up(job)
    _mark_failed(job, reason)


def _revive(job: Job) -> None:
    if not _unfinished(job).filter(state=FitState.FAILED).update(state=FitState.PENDING, error=""):
        raise InputError("What this job was to make has since been deleted, or asked for again.")


def _take_over(attempt: Attempt) -> Any:
    with attempt.writing():
        _unfinished(attempt.job).update(job=attempt.job)  # a retry is a new job
    return _unfinished(attempt.job).first()


@handler(JobKind.FIT, on_failure=_give_up_fit, on_retry=_revive)
def build_model(attempt: Attempt) -> None:
    from autogrd_kb.fits.work import build

    if fitted := _take_over(attempt):
        build(attempt, fitted)
    with attempt.writing():
        _clear_up(attempt.job)


@handler(JobKind.MEMBER, pauses=())
def build_member(attempt: Attempt) -> None:
    from autogrd_kb.fits.members import fit_member

    if fitted := FittedModel.objects.filter(pk=attempt.job.payload["id"]).first():
        fit_member(attempt, fitted)


@handler(JobKind.PREDICT, on_failure=_mark_failed, on_retry=_revive)
def predict_rows(attempt: Attempt) -> None:
    from autogrd_kb.fits.uploaded_rows import answer

    if prediction := _take_over(attempt):
        answer(attempt, prediction)
