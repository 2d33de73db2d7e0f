"""A group of related datasets: its champion, and how the best score has moved."""

from operator import attrgetter

from django.http import Http404, HttpResponseBase
from django.shortcuts import render

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.champions import group_history, title_holder
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.charts.scores import history_plot
from autogrd_kb.portal.context import champion_context
from autogrd_kb.portal.forms.queries import GroupQueryForm
from autogrd_kb.portal.lists import export, wanted_export
from ranking.results.standings import protocol_key

_EXPORTED = ["algorithm", "value", "low", "high", "trials", "params"]


@page
def detail(request: Request) -> HttpResponseBase:
    user, name = request.user, GroupQueryForm(request).chosen.get("name", "")
    visible = Dataset.objects.visible_to(user).in_group(name).defer("columns", "layout")
    members = list(visible.order_by("created_at", "pk")) if name else []
    members = [member for member in members if not member.is_starter] or members
    if not members:
        raise Http404("There is no such group.")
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
    return render(request, "portal/group.html", context | champion_context(title_holder(history)))
