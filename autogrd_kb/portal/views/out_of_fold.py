"""Download a dataset's folds, and submit predictions on them."""

import numpy as np
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.files import local_copy
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.predictions import dataset_folds, submit_predictions
from autogrd_kb.portal import suggestions
from autogrd_kb.portal.access import Request, form_page, visible_dataset
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.results import PredictionsForm
from autogrd_kb.portal.lists import export, wanted_export
from autogrd_kb.portal.views.result import announce


@form_page
def submit(request: Request, pk: int) -> HttpResponseBase:
    user, dataset = request.user, visible_dataset(request, pk)
    require_contributor(user)
    if not (dataset.has_file and dataset.is_ready):
        return redirect("portal:dataset", pk)
    form = PredictionsForm(request.POST, request.FILES, dataset)
    if wanted_export(request):
        return _folds(dataset)
    if form.is_valid():
        with errors_shown_on(form), local_copy(form.cleaned_data["predictions"]) as path:
            announce(request, submit_predictions(user, dataset, form.run(), path))
            return redirect(reverse("portal:results", query={"dataset": pk}))
    algorithms = suggestions.algorithm_names(user, dataset.task)
    context = {"form": form, "dataset": dataset, "algorithms": algorithms}
    return render(request, "portal/out_of_fold.html", context)


def _folds(dataset: Dataset) -> HttpResponseBase:
    splitter = dataset_folds(dataset)
    roles = np.full((1 + splitter.every_row().max(), len(splitter.folds)), "", object)
    for fold, (train, test) in enumerate(splitter.folds):
        roles[train, fold], roles[test, fold] = "train", "test"
    header = ["row", *(f"fold_{fold + 1}" for fold in range(len(splitter.folds)))]
    return export(f"{dataset} folds", header, ([row, *own] for row, own in enumerate(roles, 1)))
