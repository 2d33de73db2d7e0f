"""Imports as records: what each file brought, and retracting or restoring it as one."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from autogrd_kb.imports.models import Import
from autogrd_kb.imports.retraction import restore_import, retract_import
from autogrd_kb.portal.access import Request, action, form_page, page
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.results import RetractionForm
from autogrd_kb.portal.lists import export_query, paged, wanted_export
from ranking.vocabulary.words import counted

_EXPORTED = "id name format submitter__username created_at retracted_at retraction_reason"


@page
def listing(request: Request) -> HttpResponseBase:
    visible = Import.objects.visible_to(request.user)
    if wanted_export(request):
        return export_query("imports", visible, _EXPORTED.split())
    shown = paged(request, visible.with_counts(request.user).select_related("submitter"))
    return render(request, "portal/imports.html", {"page": shown})


@form_page
def detail(request: Request, pk: int) -> HttpResponseBase:
    user, record = request.user, _visible(request, pk)
    form = RetractionForm(request.POST or None)
    if form.is_valid():
        with errors_shown_on(form):
            retracted = retract_import(user, record, form.cleaned_data["reason"])
            messages.success(request, f"Retracted {counted(retracted, 'result')}.")
            return redirect("portal:import-record", pk)
    results = record.evaluations.visible_to(user)
    by_dataset = results.values("dataset_id", "dataset__name").annotate(results=Count("pk"))
    context = {
        "tab": "portal:imports",
        "record": record,
        "total": results.count(),
        "added": results.imported_in(pk).count(),
        "may_restore": record.can_be_restored_by(user),
        "counting": results.live().count(),
        "page": paged(request, by_dataset.order_by("-results", "dataset_id")),
        "form": form if record.can_be_retracted_by(user) else None,
    }
    return render(request, "portal/import_record.html", context)


@action
def restoration(request: Request, pk: int) -> None:
    restored = restore_import(request.user, _visible(request, pk))
    messages.success(request, f"Restored {counted(restored, 'result')}.")


def _visible(request: Request, pk: int) -> Import:
    return get_object_or_404(Import.objects.visible_to(request.user), pk=pk)
