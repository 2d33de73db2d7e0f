"""From a file to a dataset: send it, check how it reads, and confirm or correct."""

from typing import Any

from django.contrib import messages
from django.core.files import File
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from autogrd_kb.datasets.changes import require_owner
from autogrd_kb.datasets.corrections import correct_dataset
from autogrd_kb.datasets.details import Details, default_name, tags_in_use
from autogrd_kb.datasets.files import local_copy, require_file
from autogrd_kb.datasets.intake import add_table
from autogrd_kb.datasets.privacy import KEPT_PRIVATE
from autogrd_kb.datasets.tables import options_of
from autogrd_kb.portal import drafts
from autogrd_kb.portal.access import Request, action, form_page, page, visible_dataset
from autogrd_kb.portal.example import add_example
from autogrd_kb.portal.forms.tables import DetailsForm, ReadingForm
from autogrd_kb.portal.preview import preview_table
from autogrd_kb.portal.suggestions import group_names
from ranking.tables import ReadOptions, sheet_names
from ranking.vocabulary.errors import InputError


@page
def start(request: Request) -> HttpResponseBase:
    return render(request, "portal/upload.html")


@action
def receive(request: Request) -> HttpResponseBase:
    return redirect("portal:upload-preview", drafts.keep_draft(request).key)


@action
def example(request: Request) -> HttpResponseBase:
    return redirect("portal:advice", add_example(request.user).pk)


@drafts.draft_page
def preview(request: Request, draft: drafts.Draft) -> HttpResponseBase:
    chosen = drafts.choices(request)
    if "details" in request.GET:  # sent only to be remembered
        return HttpResponse(status=204)
    if drafts.is_plain_update(request):
        return redirect(request.path)
    reading, refusal = ReadingForm(chosen), ""
    details = DetailsForm(chosen or None, initial={"name": default_name(draft.name)})
    if "confirm" in request.POST and details.is_valid():
        try:
            with local_copy(draft.file) as path, path.open("rb") as stream:
                file, stated = File(stream, draft.name), Details(**details.cleaned_data)
                added = add_table(request.user, file, reading.options(), stated)
        except InputError as error:
            refusal = str(error)
        else:
            if not added.created:
                messages.info(request, "You had already added this table. Here is its advice.")
            if added.kept_private and not added.dataset.inherits_privacy:  # which its page tells
                messages.warning(request, KEPT_PRIVATE)
            outcome = reverse("portal:advice", args=[added.dataset.pk])
            return drafts.finish_draft(request, draft, outcome)
    context = {
        "details": details,
        "refusal": refusal,
        "groups": group_names(request.user),
        "tags": tags_in_use(request.user),
    }
    context |= _read(draft.file, draft.name, reading.options(), reading.waiting())
    return render(request, "portal/preview.html", context)


@form_page
def correct(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    require_owner(request.user, dataset)
    try:
        require_file(dataset)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("portal:dataset", pk)
    # Without the mark that a change puts in the address, the page starts afresh.
    chosen = drafts.choices(request) if request.POST or "changed" in request.GET else {}
    if drafts.is_plain_update(request):
        return redirect(f"{request.path}?changed=1")
    reading, refusal = ReadingForm(chosen), ""
    options = reading.options() if chosen else options_of(dataset)
    if "confirm" in request.POST:
        try:
            corrected = correct_dataset(request.user, dataset, options)
        except InputError as error:
            refusal = str(error)
        else:
            if corrected.pk != pk:
                note = f"This is a new dataset. {dataset} keeps its target, task and results."
                messages.info(request, note)
            return redirect("portal:advice", corrected.pk)
    context = {"dataset": dataset, "refusal": refusal}
    context |= _read(dataset.file, dataset.file_name, options, reading.waiting())
    return render(request, "portal/preview.html", context)


def _read(file: File, name: str, options: ReadOptions, waiting: ReadOptions) -> dict[str, Any]:
    with local_copy(file) as path:
        seen = preview_table(path, name, options, waiting)
        form = ReadingForm.showing(seen)
        form.offer_sheets(sheet_names(path))
    return {"file_name": name, "preview": seen, "form": form}
