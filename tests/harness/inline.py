"""Run queued jobs in the test's own process, for tests that are not about the workers."""

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone

from autogrd_kb.advice import training
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.jobs import execution
from autogrd_kb.jobs.models import Job, State
from ranking.advice.model import RankingModel
from ranking.advice.training import train

_first_models = {}


def run_jobs(*kinds):
    """Run jobs (of these kinds, or of any), delays ignored, until none is queued. Return them."""
    queued = Job.objects.filter(state=State.QUEUED).order_by("id")
    if kinds:
        queued = queued.filter(kind__in=kinds)
    ran = set()
    while True:
        queued.update(run_after=timezone.now())
        if not (job := queued.due().first()):
            return list(Job.objects.filter(pk__in=ran).order_by("id"))
        execution.run(execution.claim(job.pk, "inline"))
        ran.add(job.pk)


def reuse_ids():
    """As SQLite does after a rollback, so that a fixture's records are the same in every test."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Dataset, Evaluation]):
            cursor.execute(statement)


def train_first_models():
    """`run_jobs("train")` for a fixture: a process trains only once on the same knowledge."""

    def remembered(knowledge, metric, previous, contest):
        assert previous is None
        key = repr((knowledge, metric, contest))
        if key not in _first_models:
            _first_models[key] = train(knowledge, metric, contest=contest).to_bytes()
        return RankingModel.from_bytes(_first_models[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "train", remembered)
        run_jobs("train")
