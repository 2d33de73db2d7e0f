"""All datasets: as a list, and as a map."""

from typing import Any

from django.db.models import Count
from django.http import HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string

from autogrd_kb.advice.cache import cached
from autogrd_kb.advice.dataset_map import DatasetMap, MapPoint, dataset_map
from autogrd_kb.advice.win_rates import win_rates
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.charts.dataset_map import map_plot
from autogrd_kb.portal.forms.filters import DatasetFilterForm
from autogrd_kb.portal.forms.queries import MetricQueryForm
from autogrd_kb.portal.lists import export_query, export_records, paged, wanted_export

_EXPORTED = (
    "id name task target rows features classes group owner__username visibility origin status "
    "source created_at notes"
)


@page
def listing(request: Request) -> HttpResponseBase:
    filters = DatasetFilterForm(request)
    datasets = filters.apply(Dataset.objects.visible_to(request.user))
    if wanted_export(request):
        return export_query("datasets", datasets, _EXPORTED.split())
    shown = paged(
        request,
        datasets.select_related("owner").prefetch_related("tags").defer("columns", "layout"),
    )
    results = Evaluation.objects.live().filter(dataset__in=[dataset.pk for dataset in shown])
    counts = dict(results.values_list("dataset").annotate(Count("pk")).order_by())
    context = {"switches": filters, "page": shown, "result_counts": counts}
    return render(request, "portal/datasets.html", context)


@page
def on_map(request: Request) -> HttpResponseBase:
    switch = MetricQueryForm(request)
    metric = switch.chosen_metric()
    rates = win_rates(metric, "algorithm")

    def lay_out() -> DatasetMap:
        return dataset_map(request.user, metric.task, rates.winners() if rates else {})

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
        return export_records(f"map {metric.name}", MapPoint, lay_out().places)
    drawn = cached(request.user, ("map", metric.pk, rates and rates.stored.pk), draw)
    return render(request, "portal/map.html", {"switches": switch, "metric": metric, **drawn})
