"""A model's trade-off between precision and recall, its lift, and the choice of a threshold."""

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from autogrd_kb.fits.thresholds import operating_point, save_threshold, trade_off
from autogrd_kb.portal.access import Request, action, page
from autogrd_kb.portal.charts.trade_off import trade_off_plot
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.model_use import ThresholdForm
from autogrd_kb.portal.lists import export_records, wanted_export
from autogrd_kb.portal.views.fits import model_context, visible_model
from ranking.vocabulary.errors import InputError


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    """The form only tries a threshold out, so its outcome has an address to share."""
    fitted, form = visible_model(request, pk), ThresholdForm(request.GET)
    context = model_context(request, fitted) | {"form": form}
    try:
        found, point = trade_off(fitted), operating_point(fitted)
    except InputError as error:
        return render(request, "portal/fit/threshold.html", context | {"obstacle": str(error)})
    curve, deciles = found.curve(), found.deciles()
    if wanted := wanted_export(request):
        rows = deciles if wanted == "lift" else curve
        return export_records(f"{fitted} {wanted}", type(rows[0]), rows)
    present = point.threshold
    if form.is_valid():
        with errors_shown_on(form):
            point = operating_point(fitted, **form.cleaned_data)
    context |= {"point": point, "is_new": point.threshold != present, "present": present}
    context |= {"plot": trade_off_plot(curve, point), "deciles": deciles}
    return render(request, "portal/fit/threshold.html", context)


@action
def save(request: Request, pk: int) -> HttpResponseBase:
    fitted, form = visible_model(request, pk), ThresholdForm(request.POST)
    if not form.is_valid() or (threshold := form.cleaned_data["threshold"]) is None:
        raise InputError("A threshold is a probability from 0 to 1.")
    save_threshold(request.user, fitted, threshold)
    messages.success(request, f"Saved. From now on, model {pk} flags rows above {threshold:.4g}.")
    return redirect("portal:fit-threshold", pk)
