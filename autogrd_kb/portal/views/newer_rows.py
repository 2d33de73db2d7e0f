"""A model and newer rows: evaluate it, look for drift, or refit it."""

from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.predictions import start_prediction
from autogrd_kb.fits.refits import refit_on_file, start_refit
from autogrd_kb.portal.access import Request, action, page, visible_dataset
from autogrd_kb.portal.drafts import sent_file
from autogrd_kb.portal.forms.tables import PredictionForm
from autogrd_kb.portal.lists import ids_in
from autogrd_kb.portal.views.fits import model_context, own_files, visible_model

DATASETS_OFFERED = 100


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    own = fitted.dataset
    alike = Dataset.objects.visible_to(request.user).filter(target=own.target, task=own.task)
    offered = alike.exclude(file="").exclude(pk=own.pk).only("name")[:DATASETS_OFFERED]
    forms = {name: PredictionForm(auto_id=f"{name}_%s") for name in ("evaluate", "drift", "refit")}
    context = {"offered": offered, "forms": forms} | own_files(request, fitted)
    return render(request, "portal/fit/newer_rows.html", model_context(request, fitted) | context)


@action
def check(request: Request, pk: int, kind: str) -> HttpResponseBase:
    fitted, options = visible_model(request, pk), PredictionForm(request.POST).options()
    started = start_prediction(request.user, fitted, sent_file(request), options, kind=kind)
    return redirect("portal:prediction", started.pk)


@action
def refit(request: Request, pk: int) -> HttpResponseBase:
    fitted = visible_model(request, pk)
    if chosen := ids_in(request.POST, "dataset"):
        started = start_refit(request.user, fitted, visible_dataset(request, chosen[0]))
    else:
        options = PredictionForm(request.POST).options()
        started = refit_on_file(request.user, fitted, sent_file(request), options)
    return redirect("portal:fit", started.pk)
