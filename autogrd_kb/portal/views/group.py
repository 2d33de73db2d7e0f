"""A group of related datasets: the model in use, its record, and the best score on each."""

from operator import attrgetter
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from autogrd_kb.evaluations.champions import group_history, title_holder
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.fits.models import FitState
from autogrd_kb.groups.builds import newest_snapshot
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.models import ChallengerMode, SnapshotCheck
from autogrd_kb.groups.notices import concerns
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.charts.scores import history_plot
from autogrd_kb.portal.charts.track_record import track_record_plot
from autogrd_kb.portal.context import champion_context, job_context
from autogrd_kb.portal.forms.fits import FitForm
from autogrd_kb.portal.forms.queries import GroupQueryForm
from autogrd_kb.portal.lists import export, ids_in, wanted_export
from autogrd_kb.portal.views.group_model import named_group
from ranking.results.standings import protocol_key

MODELS_SHOWN = 5
_SCORES = ["promised", "score", "low", "high", "holds"]
_EXPORTED = ["algorithm", "value", "low", "high", "trials", "params"]


@page
def detail(request: Request) -> HttpResponseBase:
    user, group = request.user, named_group(request)
    name, members = group.name, group.members
    if wanted_export(request) == "track record":
        header = ["snapshot", "model", "metric", "rows", *_SCORES, "drifted"]
        return export(f"{name} track record", header, map(_exported, group.track_record))
    tasks = {member.task for member in members} - {""}
    history = [] if request.GET.get("metric") else group_history(user, name)
    default = history[0].metric.name if history else None
    switch = GroupQueryForm(request, tasks.pop() if len(tasks) == 1 else None, default)
    metric = switch.chosen_metric()
    history = history or group_history(user, name, metric.name)
    if wanted_export(request):
        rows = ((c.dataset.name, c.protocol, *attrgetter(*_EXPORTED)(c.standing)) for c in history)
        return export(f"{name} {metric}", ["dataset", "protocol", *_EXPORTED], rows)
    runs = Evaluation.objects.filter(pk__in=[each.standing.evaluation for each in history])
    families = dict(runs.values_list("pk", "algorithm__family__name"))
    measured = {each.dataset for each in history}
    context = {
        "group": name,
        "switches": switch,
        "metric": metric,
        "members": members,
        "history": history,
        "families": families,
        "unmeasured": [member for member in members if member not in measured],
        "protocols": {protocol_key(each.protocol) for each in history},
        "plot": len(history) > 1 and history_plot(history, families),
    }
    context |= _model_context(request, group) | champion_context(title_holder(history))
    return render(request, "portal/group.html", context)


@page
def progress(request: Request) -> HttpResponseBase:
    """Polled while the job that the page shows is unfinished."""
    is_waiting = named_group(request).jobs.filter(pk__in=ids_in(request.GET, "job")).exists()
    return HttpResponse(status=204) if is_waiting else HttpResponseClientRefresh()


def _model_context(request: Request, group: Group) -> dict[str, Any]:
    job = group.jobs.first() if group.in_use else None  # first, so that no later change is missed
    newest, built = newest_snapshot(group), group.eligible_models.filter(state=FitState.READY)
    context = {
        "watched": group,
        "concerns": concerns(group),
        "record_plot": track_record_plot(group.track_record),
        "built": built.select_related("dataset", "metric").defer("code")[:MODELS_SHOWN],
        "modes": ChallengerMode.choices,
        "snapshot_address": reverse("portal:group-snapshot", query={"name": group.name}),
    }
    if request.user.can_contribute and newest and newest.has_file:
        context["fit_form"] = form = FitForm(
            None, None, newest, group.in_use.metric if group.in_use else None
        )
        form.auto_id = "fit_%s"  # the leaderboard below has a `metric` too
    return context | job_context(request, job)


def _exported(check: SnapshotCheck) -> list[Any]:
    scores = map((check.score or {}).get, _SCORES)
    about = [check.snapshot.name, check.model_id, check.model.metric.name, check.rows]
    return [*about, *scores, ", ".join(check.drifted)]
