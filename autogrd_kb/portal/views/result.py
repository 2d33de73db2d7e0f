"""One result: its story, its trials and its code, and submitting or correcting it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.evaluations import annotations
from autogrd_kb.evaluations.models import Evaluation, Event, EventKind
from autogrd_kb.evaluations.receipts import SubmissionOutcome
from autogrd_kb.evaluations.retraction import restorable
from autogrd_kb.evaluations.runs import trials_of
from autogrd_kb.evaluations.store import store
from autogrd_kb.imports.models import Import
from autogrd_kb.portal import suggestions
from autogrd_kb.portal.access import Request, form_page, page, visible_dataset
from autogrd_kb.portal.context import code_context, dataset_context
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.filters import ResultFilterForm
from autogrd_kb.portal.forms.results import CorrectionForm, ResultForm, StoryForm
from autogrd_kb.portal.templatetags.portal import some
from ranking.vocabulary.words import counted

TRIALS_SHOWN = 50
EVENTS_SHOWN = 20


@form_page
def new(request: Request) -> HttpResponseBase:
    user = request.user
    require_contributor(user)
    pk = ResultFilterForm(request).chosen.get("dataset")
    dataset = visible_dataset(request, pk) if pk else None
    initial = {name: value for name in ("metric", "protocol") if (value := request.GET.get(name))}
    form = ResultForm(request.POST or None, dataset, initial=initial)
    if form.is_valid():
        with errors_shown_on(form):
            receipt = store(user, [form.result(user)])
            announce(request, receipt)
            stored = Evaluation.objects.get(pk=receipt.ids[0])
            if stored.protocol and not form.cleaned_data["protocol"]:
                messages.info(
                    request, f"It is under the leaderboard's protocol, {stored.protocol}."
                )
            return redirect(reverse("portal:results", query={"dataset": stored.dataset_id}))
    context = {
        "form": form,
        "dataset": dataset,
        "datasets": [] if dataset else suggestions.dataset_names(user),
        "protocols": suggestions.protocol_names(user, dataset, form.initial.get("protocol")),
        "algorithms": suggestions.algorithm_names(user, dataset.task if dataset else None),
    }
    return render(request, "portal/result_new.html", context)


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    return _page(request, _visible(request, pk))


@form_page
def correct(request: Request, pk: int) -> HttpResponseBase:
    result = _visible(request, pk)
    form = CorrectionForm.about(result, request.POST)
    if form.is_valid():
        with errors_shown_on(form):
            reason = form.cleaned_data["reason"]
            corrected = annotations.correct(request.user, result, form.changes(), reason)
            messages.success(request, "Corrected. The earlier score stays on record.")
            return redirect("portal:result", corrected.pk)
    return _page(request, result, correction=form)


@form_page
def annotate(request: Request, pk: int) -> HttpResponseBase:
    result = _visible(request, pk)
    form = StoryForm.about(result, request.POST)
    if form.is_valid():
        with errors_shown_on(form):
            annotations.annotate(request.user, result, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("portal:result", pk)
    return _page(request, _visible(request, pk), story=form)


def announce(request: Request, receipt: SubmissionOutcome) -> None:
    said = [f"Stored {counted(receipt.created, 'result')}."]
    if receipt.superseded:
        said.append(f"{receipt.superseded:,} of them replaced an earlier score.")
    if receipt.repeated:
        said.append(f"Skipped {receipt.repeated:,} that had been stored before.")
    if receipt.new_algorithms:
        said.append(f"New here: {some(receipt.new_algorithms)}.")
    messages.success(request, " ".join(said))
    for note in receipt.notes:
        messages.warning(request, note)


def _page(request: Request, result: Evaluation, **bound: forms.Form) -> HttpResponseBase:
    imports = (
        Import.objects.visible_to(request.user).filter(events__evaluation=result).order_by("pk")
    )
    context: dict[str, Any] = {
        "tab": "portal:results",
        "result": result,
        "metric": result.metric,
        "correction_of_it": result.versions.live().first() if result.retracted_at else None,
        "imported": imports.first(),
        "events": _history(result),
        "may_restore": result.retracted_at and restorable(request.user, [result.pk]),
        "trials": trials_of(result, TRIALS_SHOWN),
        "most_trials": TRIALS_SHOWN,
        "may_edit": result.can_be_retracted_by(request.user),
        "correction": CorrectionForm.about(result, None),
        "story": StoryForm.about(result, None),
    }
    context |= code_context(result.algorithm, result.parameters, result)
    context |= bound | dataset_context(request, result.dataset)
    return render(request, "portal/result.html", context)


def _history(result: Evaluation) -> list[Event]:
    """The latest of its run's events, oldest first."""
    events = Event.objects.filter(evaluation__in=result.versions).exclude(kind=EventKind.REPEATED)
    latest = events.select_related("evaluation", "record", "user").order_by("-pk")[:EVENTS_SHOWN]
    return list(latest)[::-1]


def _visible(request: Request, pk: int) -> Evaluation:
    visible = Evaluation.objects.visible_to(request.user)
    related = ("dataset", "algorithm__family", "metric", "submitter", "supersedes")
    return get_object_or_404(visible.select_related(*related), pk=pk)
