"""A metric's models: their versions, how they did on held-out datasets, and which is served."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from autogrd_kb.advice import serving
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.portal.access import Request, action, page
from autogrd_kb.portal.charts.top_k import top_k_plot
from autogrd_kb.portal.forms.queries import LevelQueryForm
from autogrd_kb.portal.lists import export, export_query, export_records, wanted_export

VERSIONS_SHOWN = 25
CURVES = ("auto", "average", "autogrd", "best-probe")
DESCRIPTIONS = {
    "auto": "What the advice uses",
    "average": "Baseline: one fixed ranking",
    "random-forest": "Baseline: always a random forest",
    "best-probe": "Baseline: the best quick trial wins",
    "autogrd": "The AutoGRD paper's ranker",
    "knn": "Nearest datasets",
    "knn+hmr": "Nearest datasets, hierarchical rules",
    "knn+pmr": "Nearest datasets, pairwise rules",
    "art": "Ranking forest",
    "art+hmr": "Ranking forest, hierarchical rules",
    "art+pmr": "Ranking forest, pairwise rules",
}
_EXPORTED = "version created_at method datasets groups results served pinned damaged train_seconds"


@dataclass(frozen=True)
class MethodRow:
    """A method's line in a report. Regrets are in percent."""

    method: str
    regret_at_1: float
    low: float
    high: float
    regret_at_3: float
    best_share: float
    spearman: float
    wilcoxon_p: float | None


@page
def listing(request: Request) -> HttpResponseBase:
    switches = LevelQueryForm(request)
    metric = switches.chosen_metric()
    stored = TrainedModel.objects.filter(metric=metric).order_by("-version")
    if wanted_export(request) == "versions":
        return export_query(f"models {metric}", stored, _EXPORTED.split())
    served = stored.filter(served=True).first()
    versions = list(stored.defer("reports")[:VERSIONS_SHOWN])
    if served and served not in versions:
        versions.append(served)
    named = (each for each in versions if str(each.version) == request.GET.get("version"))
    shown = next(named, served)
    report = shown.reports.get(switches.chosen_level()) if shown else None
    entries = _entries(report) if report else []
    methods = report["methods"] if report else {}
    if wanted_export(request) == "top-k":
        curves = ((m, *at) for m, own in methods.items() for at in enumerate(own["top_k"], start=1))
        return export(f"top-k {metric}", ["method", "k", "rmv"], curves)
    parts = (report["by_size"] | report["by_origin"]).items() if report else []
    if wanted_export(request) == "parts":
        header = ["part", "method", "datasets", "regret_at_1", "regret_at_3"]
        rows = (
            (part, method, *map(own.get, header[2:]))
            for part, measured in parts
            for method, own in measured.items()
        )
        return export(f"record by part {metric}", header, rows)
    if wanted_export(request):
        return export_records(f"record {metric}", MethodRow, entries)

    context = {"switches": switches, "metric": metric, "versions": versions, "served": served}
    context |= {"shown": shown, "report": report, "entries": entries, "about": DESCRIPTIONS}
    if report:
        drawn = {name: methods[name]["top_k"] for name in CURVES if name in methods}
        context |= {
            "curves": drawn.items(),
            "depths": range(1, len(drawn["auto"]) + 1),
            "plot": top_k_plot(drawn),
            "parts": parts,
        }
    return render(request, "portal/models.html", context)


@action
def pin(request: Request, pk: int) -> None:
    model = get_object_or_404(TrainedModel, pk=pk)
    serving.pin(request.user, model)
    messages.success(request, f"Serving {model} until you unpin it.")


@action
def unpin(request: Request, pk: int) -> None:
    serving.unpin(request.user, get_object_or_404(TrainedModel, pk=pk).metric)
    messages.success(request, "Serving the newest version again.")


@action
def retrain(request: Request) -> None:
    serving.retrain_models(request.user)
    messages.success(request, "Every model will be trained and compared afresh.")


def _entries(report: dict[str, Any]) -> list[MethodRow]:
    entries = [
        MethodRow(
            method,
            own["regret_at_1"],
            own["intervals"]["regret_at_1"][0],
            own["intervals"]["regret_at_1"][1],
            own["regret_at_3"],
            own["best_share"],
            own["spearman"],
            report["wilcoxon_p"].get(method),
        )
        for method, own in report["methods"].items()
    ]
    return sorted(entries, key=lambda entry: entry.regret_at_1)
