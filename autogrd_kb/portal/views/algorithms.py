"""Algorithms and families: where each wins, against whom, and at what cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode

from autogrd_kb.advice.win_rates import (
    AlgorithmRecord,
    HeadToHead,
    Segment,
    Win,
    WinRates,
    win_rates,
)
from autogrd_kb.evaluations.models import Algorithm, Family, Metric
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.charts.cost import cost_plot
from autogrd_kb.portal.context import code_context
from autogrd_kb.portal.forms.queries import LevelQueryForm, MetricQueryForm
from autogrd_kb.portal.forms.recipes import RecipeChangesForm
from autogrd_kb.portal.lists import export, export_query, export_records, paged, wanted_export

MATRIX_SIZE = 10
STANDINGS_SHOWN = 20
WINS_SHOWN = 10
_SHADES = 4


@dataclass(frozen=True)
class HeadToHeadCell:
    """A cell of the head-to-head table."""

    duel: HeadToHead | None

    @property
    def shade(self) -> str:
        lead = self.duel.win_rate - 0.5 if self.duel else 0
        return f"{'ahead' if lead > 0 else 'behind'}-{min(round(abs(lead) * 10), _SHADES)}"


@page
def listing(request: Request) -> HttpResponseBase:
    switches = LevelQueryForm(request)
    metric, level = switches.chosen_metric(), switches.chosen_level()
    rates = win_rates(metric, level)
    contenders = list(rates.contenders.values()) if rates else []
    if wanted_export(request) == "head-to-head":
        rows = (
            (each.name, duel.rival, duel.win_rate, duel.comparisons)
            for each in contenders
            for duel in (rates.duels(each.name) if rates else ())
        )
        return export(f"head-to-head {metric}", [level, "rival", "win_rate", "comparisons"], rows)
    if wanted_export(request):
        return export_records(f"standings {metric}", AlgorithmRecord, contenders, {"name": level})

    context: dict[str, Any] = {"switches": switches, "metric": metric, "level": level}
    if rates:
        url_of = _addresses(metric, level)
        context |= {
            "rates": rates,
            "page": paged(request, contenders, STANDINGS_SHOWN),
            "contenders": contenders,
            "urls": {each.name: url_of(each.name) for each in contenders},
            "plot": cost_plot(contenders, url_of),
            "matrix": _matrix(rates, contenders[:MATRIX_SIZE]),
        }
    return render(request, "portal/algorithms.html", context)


@page
def algorithm(request: Request, pk: int) -> HttpResponseBase:
    visible = Algorithm.objects.visible_to(request.user).select_related("family", "library")
    found = get_object_or_404(visible, pk=pk)
    switch = MetricQueryForm(request, found.task)
    versions = list(found.versions.select_related("author"))
    named = (each for each in versions if str(each.number) == request.GET.get("version"))
    version = next(named, versions[0] if versions else None)
    context: dict[str, Any] = {"algorithm": found, "versions": versions, "version": version}
    if version and found.can_be_changed_by(request.user):
        now = {"description": found.description, "retired": found.retired}
        context["changes"] = RecipeChangesForm(initial=now)
    context |= code_context(found, {version.PARAMETER: version.number} if version else {})
    # A name on a private dataset is not its shared namesake.
    return _record(request, switch, "algorithm", "" if found.dataset_id else found.name, context)


@page
def family(request: Request, slug: str) -> HttpResponseBase:
    """Both tasks may have a family of this name. The metric says which is meant."""
    by_task = {each.task: each for each in Family.objects.filter(name=slug)}
    if not by_task:
        raise Http404("There is no such family.")
    found = by_task.get(MetricQueryForm(request).chosen_metric().task) or by_task.popitem()[1]
    members = Algorithm.objects.visible_to(request.user).filter(family=found)
    if wanted_export(request) == "members":
        return export_query(f"{slug} members", members, ["name", "runnable", "description"])
    context = {"family": found, "members": members.order_by("-runnable", "name")}
    return _record(request, MetricQueryForm(request, found.task), "family", slug, context)


def _record(
    request: Request, switch: MetricQueryForm, level: str, name: str, context: dict[str, Any]
) -> HttpResponseBase:
    metric = switch.chosen_metric()
    rates = win_rates(metric, level)
    if rates and name not in rates.contenders:
        rates = None
    duels, wins, bands = (
        (rates.duels(name), rates.wins[name], rates.bands[name]) if rates else ([], [], [])
    )
    lists: dict[str, Any] = {
        "duels": (HeadToHead, duels),
        "wins": (Win, wins),
        "sizes": (Segment, bands),
    }
    if (wanted := wanted_export(request)) in lists:
        return export_records(f"{name} {metric} {wanted}", *lists[wanted])
    context |= {"switches": switch, "metric": metric, "level": level}
    if rates:
        url_of = _addresses(metric, level)
        context |= {
            "rates": rates,
            "contender": rates.contenders[name],
            "place": list(rates.contenders).index(name) + 1,
            "duels": duels,
            "bands": bands,
            "page": paged(request, wins, WINS_SHOWN),
            "urls": {duel.rival: url_of(duel.rival) for duel in duels},
        }
    return render(request, "portal/algorithm.html", context)


def _matrix(
    rates: WinRates, leaders: list[AlgorithmRecord]
) -> list[tuple[AlgorithmRecord, list[HeadToHeadCell]]]:
    rows = []
    for each in leaders:
        duels = {duel.rival: duel for duel in rates.duels(each.name)}
        rows.append((each, [HeadToHeadCell(duels.get(rival.name)) for rival in leaders]))
    return rows


def _addresses(metric: Metric, level: str) -> Callable[[str], str]:
    """From a contender's name to its page. One that an admin has since renamed has none."""
    query = urlencode({"metric": metric.name})
    if level == "family":
        return lambda name: f"{reverse('portal:family', args=[name])}?{query}"
    ids = dict(Algorithm.objects.shared().filter(task=metric.task).values_list("name", "pk"))
    return lambda name: (
        f"{reverse('portal:algorithm', args=[ids[name]])}?{query}" if name in ids else ""
    )
