"""Send a model a file, and read its answer: the top rows with reasons, a score, or the drift."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from autogrd_kb.fits.models import FitState, Prediction
from autogrd_kb.fits.predictions import start_prediction
from autogrd_kb.portal.access import Request, action, page
from autogrd_kb.portal.charts.waterfall import cell_text, waterfall
from autogrd_kb.portal.context import job_context
from autogrd_kb.portal.drafts import sent_file
from autogrd_kb.portal.forms.model_use import TOP_REASONS, DownloadForm
from autogrd_kb.portal.forms.tables import PredictionForm
from autogrd_kb.portal.lists import ids_in
from autogrd_kb.portal.views.fits import download, model_context, own_files, visible_model
from ranking.vocabulary.errors import InputError


@action
def predict(request: Request, pk: int) -> HttpResponseBase:
    fitted, form = visible_model(request, pk), PredictionForm(request.POST)
    if not (added := DownloadForm(request.POST)).is_valid():
        raise InputError("Choose one of the intervals that are offered.")
    start_prediction(
        *(request.user, fitted, sent_file(request), form.options(), form.kept()),
        reasons=TOP_REASONS * added.cleaned_data["reasons"],
        coverage=added.cleaned_data["coverage"],
    )
    return redirect(reverse("portal:fit", args=[pk], fragment="predict"))


@page
def listing(request: Request, pk: int) -> HttpResponseBase:
    """Polled while one of the user's files waits for its answer."""
    context = own_files(request, visible_model(request, pk))
    return render(request, "portal/fit/predictions.html", context)


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    prediction = _own(request, pk)
    if request.htmx:  # the page is waiting for it
        is_waiting = prediction.state == FitState.PENDING
        return HttpResponse(status=204) if is_waiting else HttpResponseClientRefresh()
    context = model_context(request, prediction.model) | job_context(request, prediction.job)
    context |= {"prediction": prediction, "result": prediction.result}
    if top := prediction.result.get("top"):
        context |= _reasons(prediction, next(iter(ids_in(request.GET, "row")), top[0]["row"]))
        context["top"] = [each | {"cells": [*map(cell_text, each["cells"])]} for each in top]
    return render(request, "portal/fit/prediction.html", context)


@page
def file(request: Request, pk: int) -> HttpResponseBase:
    return download(_own(request, pk))


def _own(request: Request, pk: int) -> Prediction:
    return get_object_or_404(Prediction.objects.visible_to(request.user), pk=pk)


def _reasons(prediction: Prediction, row: int) -> dict[str, Any]:
    from autogrd_kb.fits.reasons import reasons_of_row  # it loads scikit-learn

    try:
        reasons = reasons_of_row(prediction, row)
    except InputError as error:
        return {"row": row, "obstacle": str(error)}
    return {"row": row, "reasons": reasons, "steps": waterfall(reasons)}
