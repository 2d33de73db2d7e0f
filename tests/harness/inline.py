"""Run queued jobs in the test's own process, for tests that are not about the workers."""

from django.utils import timezone

from autogrd_kb.jobs import execution
from autogrd_kb.jobs.models import Job, State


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
