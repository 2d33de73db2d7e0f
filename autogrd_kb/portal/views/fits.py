"""Build a model for a dataset, read its report, and download it."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django_htmx.http import HttpResponseClientRefresh

from autogrd_kb.fits.builds import delete_fit, open_file, start_fit
from autogrd_kb.fits.models import FitState, FittedModel, Prediction
from autogrd_kb.fits.sources import snapshots_used
from autogrd_kb.groups.group import is_in_use
from autogrd_kb.portal.access import Request, action, form_page, page, visible_dataset
from autogrd_kb.portal.charts import diagnostics
from autogrd_kb.portal.charts.scores import span
from autogrd_kb.portal.context import dataset_context, job_context
from autogrd_kb.portal.forms.fits import FitForm
from autogrd_kb.portal.forms.model_use import DownloadForm
from autogrd_kb.portal.forms.queries import MetricQueryForm
from autogrd_kb.portal.forms.tables import PredictionForm
from autogrd_kb.portal.lists import export, paged, wanted_export
from ranking.catalogue.short_snippet import short_snippet
from ranking.fitting.report import FitReport
from ranking.vocabulary.errors import InputError

MODELS_SHOWN = 10
COLUMNS_SHOWN = 12
PREDICTIONS_SHOWN = 10
_ENTRY = ["algorithm", "score", "low", "high", "seconds", "weight", "status", "note"]
_EXPORTED = {
    "importance": ["column", "importance"],
    "calibration": ["predicted", "observed", "rows"],
    "residuals": ["predicted", "actual"],
}


@form_page
def build(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    if not dataset.is_ready:
        return redirect("portal:advice", pk)
    metric = MetricQueryForm(request, dataset.task).chosen_metric()
    form = FitForm(request.POST, request.FILES, dataset, metric)
    if form.is_valid():
        try:
            stated = {name: value for name, value in form.cleaned_data.items() if value}
            return redirect("portal:fit", start_fit(request.user, dataset, **stated).pk)
        except InputError as error:
            form.add_error(None, str(error))
    built = (
        dataset.fitted_models.visible_to(request.user)
        .select_related("metric", "owner")
        .defer("code")
    )
    context = {"form": form, "page": paged(request, built, MODELS_SHOWN)}
    return render(request, "portal/build.html", dataset_context(request, dataset) | context)


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    user, report = request.user, fitted.report
    if wanted := wanted_export(request):
        name = f"{fitted} {wanted}"
        if wanted in _EXPORTED:
            return export(name, _EXPORTED[wanted], report.get(wanted, []))
        return export(name, _ENTRY, (map(e.get, _ENTRY) for e in report.get("leaderboard", [])))
    context = model_context(request, fitted) | _progress(request, fitted)
    if fitted.is_ready and report:
        context |= _findings(report) | own_files(request, fitted)
        context |= {"reading": PredictionForm(), "added": DownloadForm()}
        context |= {"short_code": short_snippet(fitted.code), "in_use": is_in_use(user, fitted)}
        context["sources"] = snapshots_used(user, fitted)
        context["history"] = FitReport.from_json(report).history
    return render(request, "portal/fit.html", context)


@page
def progress(request: Request, pk: int) -> HttpResponseBase:
    """Polled while the model is being built."""
    fitted = visible_model(request, pk)
    if fitted.state != FitState.PENDING:
        return HttpResponseClientRefresh()
    return render(request, "portal/fit/progress.html", _progress(request, fitted))


@page
def model_file(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    return download(fitted)


@page
def code(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    if not fitted.is_ready:
        raise Http404("The model is not built.")
    disposition = content_disposition_header(True, f"{fitted.file_name.rpartition('.')[0]}.py")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(fitted.code, "text/x-python; charset=utf-8", headers=headers)


@action
def delete(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    delete_fit(request.user, fitted)
    messages.success(request, "Deleted the model. Its members' scores stay among the results.")
    return redirect("portal:build", fitted.dataset_id)


def visible_model(request: Request, pk: int) -> FittedModel:
    visible = FittedModel.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("dataset", "metric", "owner", "job"), pk=pk)


def model_context(request: Request, fitted: FittedModel) -> dict[str, Any]:
    context = {"fitted": fitted, "may_change_model": fitted.can_be_changed_by(request.user)}
    return dataset_context(request, fitted.dataset) | context | {"tab": "portal:build"}


def _progress(request: Request, fitted: FittedModel) -> dict[str, Any]:
    entries = fitted.report.get("leaderboard", [])
    scale = span(entry[field] for entry in entries for field in ("score", "low", "high"))
    context = {"fitted": fitted, "metric": fitted.metric, "entries": entries, "scale": scale}
    return context | job_context(request, fitted.job)


def _findings(report: dict[str, Any]) -> dict[str, Any]:
    members = [entry for entry in report["leaderboard"] if entry["weight"]]
    importance, bins, pairs = (report[name] for name in _EXPORTED)
    return {
        "report": report,
        "members": sorted(members, key=lambda entry: -entry["weight"]),
        "importance": importance[:COLUMNS_SHOWN],
        "confusion": diagnostics.confusion_squares(report["classes"], report["confusion"]),
        "calibration": bins and diagnostics.calibration_plot(bins),
        "residuals": pairs and diagnostics.residual_plot(pairs),
    }


def own_files(request: Request, fitted: FittedModel) -> dict[str, Any]:
    own = Prediction.objects.visible_to(request.user).filter(model=fitted)
    shown = paged(request, own.select_related("job"), PREDICTIONS_SHOWN)
    waiting = next((each for each in shown if each.state == FitState.PENDING), None)
    no_worker = waiting and job_context(request, waiting.job).get("no_worker")
    return {"fitted": fitted, "predictions": shown, "waiting": waiting, "no_worker": no_worker}


def download(output: FittedModel | Prediction) -> FileResponse:
    try:
        return FileResponse(open_file(output), as_attachment=True, filename=output.file_name)
    except InputError as error:
        raise Http404(str(error)) from None
