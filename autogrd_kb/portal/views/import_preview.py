"""Import a file of results: send it, check where each row goes, and confirm."""

from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.files import local_copy
from autogrd_kb.imports.intake import ImportOutcome, import_file
from autogrd_kb.portal import drafts
from autogrd_kb.portal.access import Request, action, page
from autogrd_kb.portal.forms.imports import ImportForm
from autogrd_kb.portal.lists import export_records
from autogrd_kb.portal.suggestions import dataset_names, protocol_names
from autogrd_kb.portal.views.result import announce
from ranking.results.problems import Problem, RowsRefused
from ranking.tables import sheet_names
from ranking.vocabulary.errors import InputError

ROWS_SHOWN = 50


@page
def start(request: Request) -> HttpResponseBase:
    require_contributor(request.user)
    return render(request, "portal/import.html")


@action
def receive(request: Request) -> HttpResponseBase:
    return redirect("portal:import-preview", drafts.keep_draft(request).key)


@drafts.draft_page
def preview(request: Request, draft: drafts.Draft) -> HttpResponseBase:
    form = ImportForm(drafts.choices(request))
    if drafts.is_plain_update(request):
        return redirect(request.path)
    confirmed = "confirm" in request.POST and form.is_valid()
    imported, refusal = None, ""
    with local_copy(draft.file) as path:
        form.offer_sheets(sheet_names(path))

        def read(dry_run: bool) -> ImportOutcome:
            stated = form.arguments(request.user)
            return import_file(request.user, path, name=draft.name, dry_run=dry_run, **stated)

        try:
            try:
                imported = read(dry_run=not confirmed)
            except RowsRefused:  # the dry run lists them all
                imported, confirmed = read(dry_run=True), False
        except InputError as error:
            refusal = str(error)
    if confirmed and imported and imported.receipt:
        announce(request, imported.receipt)
        outcome = reverse("portal:imports")
        if imported.record:
            outcome = reverse("portal:import-record", args=[imported.record.pk])
        return drafts.finish_draft(request, draft, outcome)
    if imported and "problems" in request.POST:
        return export_records("problems", Problem, imported.problems)
    context = {
        "file_name": draft.name,
        "form": form,
        "imported": imported,
        "problems": imported.problems[:ROWS_SHOWN] if imported else [],
        "placements": form.placements(imported.placements, ROWS_SHOWN) if imported else [],
        "parameters": form.parameter_fields(imported.unread if imported else ()),
        "refusal": refusal,
        "datasets": dataset_names(request.user),
        "protocols": protocol_names(request.user),
    }
    return render(request, "portal/import_preview.html", context)
