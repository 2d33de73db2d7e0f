"""All datasets: as a list, and as a map."""

from typing import Any

from django.db.models import Count
from django.http import HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.arena import arena_of
from autogrd_kb.portal.atlas import Atlas, Place, atlas_of
from autogrd_kb.portal.charts.dataset_map import map_plot
from autogrd_kb.portal.forms.switches import DatasetFilters, MetricSwitch
from autogrd_kb.portal.lists import export_query, export_records, paged, wanted_export
from autogrd_kb.portal.remembering import remembered

_EXPORTED = (
    "id name task target rows features classes group owner__username visibility origin status "
    "source created_at"
)


@page
def listing(request: Request) -> HttpResponseBase:
    filters = DatasetFilters(request.GET)
    datasets = filters.apply(Dataset.objects.visible_to(request.user), request.user)
    if wanted_export(request):
        return export_query("datasets", datasets, _EXPORTED.split())
    shown = paged(request, datasets.select_related("owner").defer("columns", "layout"))
    results = Evaluation.objects.live().filter(dataset__in=[dataset.pk for dataset in shown])
    counts = dict(results.values_list("dataset").annotate(Count("pk")).order_by())
    context = {"switches": filters, "page": shown, "result_counts": counts}
    return render(request, "portal/datasets.html", context)


@page
def atlas(request: Request) -> HttpResponseBase:
    switch = MetricSwitch(request.GET)
    metric = switch.chosen_metric()
    arena = arena_of(metric, "algorithm")

    def lay_out() -> Atlas:
        return atlas_of(request.user, metric.task, arena.winners() if arena else {})

    def draw() -> dict[str, Any]:
        laid_out = lay_out()
        if not laid_out.places:
            return {}
        return {
            "drawing": render_to_string("portal/charts/plot.html", {"plot": map_plot(laid_out)}),
            "families": laid_out.families(),
            "datasets": len(laid_out.places),
            "explained": laid_out.explained,
        }

    if wanted_export(request):
        return export_records(f"map {metric.name}", Place, lay_out().places)
    drawn = remembered(request.user, ("map", metric.pk, arena and arena.stored.pk), draw)
    return render(request, "portal/map.html", {"switches": switch, "metric": metric, **drawn})
