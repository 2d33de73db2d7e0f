"""What the workers are doing, and whether any are there."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from autogrd_kb.accounts.references import names_for
from autogrd_kb.jobs.control import cancel_job, may_manage, retry_job
from autogrd_kb.jobs.models import Job, State
from autogrd_kb.jobs.presence import DUTIES, SWEEPER, present
from autogrd_kb.portal.access import Request, action, page
from autogrd_kb.portal.forms.filters import JobFilterForm
from autogrd_kb.portal.lists import export_query, paged, wanted_export

DUTY_TITLES = {"main": "Profiles and training", "evaluate": "Runs and models", SWEEPER: "Recovery"}
_EXPORTED = (
    "id kind dataset__name owner__username state stage progress attempts error created_at "
    "started_at finished_at"
)


@page
def listing(request: Request) -> HttpResponseBase:
    filters = JobFilterForm(request)
    visible = Job.objects.visible_to(request.user)
    jobs = filters.apply(visible)
    if wanted_export(request):
        for_admins = ["exception"] if request.user.is_admin else []
        return export_query("jobs", jobs, [*_EXPORTED.split(), *for_admins])
    jobs = jobs.select_related("dataset", "owner").defer("dataset__columns", "dataset__layout")
    shown = paged(request, jobs.annotate(took=F("finished_at") - F("started_at")))
    names = names_for(request.user, (each for job in shown for each in job.algorithms))
    alive = present()
    context = {
        "switches": filters,
        "page": shown,
        "rows": [
            (job, [names[a] for a in job.algorithms if a in names], job.error_for(request.user))
            for job in shown
        ],
        "manageable": {job.pk for job in shown if may_manage(request.user, job)},
        "workers": [(DUTY_TITLES[duty], alive[duty]) for duty in DUTIES],
        "all_present": all(alive[duty] for duty in DUTIES),
        "unfinished": visible.unfinished().count(),
    }
    return render(request, "portal/jobs.html", context)


@action
def cancel(request: Request, pk: int) -> None:
    job = cancel_job(request.user, _visible_job(request, pk))
    stopped = job.state == State.CANCELLED
    messages.info(request, "The job is cancelled." if stopped else "The job had already finished.")


@action
def retry(request: Request, pk: int) -> None:
    retry_job(request.user, _visible_job(request, pk))
    messages.success(request, "The job is queued again.")


def _visible_job(request: Request, pk: int) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=pk)
