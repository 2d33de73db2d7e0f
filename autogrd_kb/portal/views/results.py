"""The list of results, and retracting or restoring some of them."""

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import Count, Max, Q, QuerySet
from django.http import Http404, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.advice.cache import cached
from autogrd_kb.evaluations.models import Evaluation, EvaluationQuerySet, Source
from autogrd_kb.evaluations.retraction import restorable, restore, retract
from autogrd_kb.portal.access import Request, action, form_page, page, visible_dataset
from autogrd_kb.portal.context import dataset_context
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.filters import ResultFilterForm
from autogrd_kb.portal.forms.results import RetractionForm
from autogrd_kb.portal.lists import export_query, ids_in, paged, wanted_export
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import counted

RETRACTIONS_SHOWN = 10
_EXPORTED = (
    "id dataset__name algorithm__name metric__name value status protocol params fit_seconds flag "
    "source submitter__username created_at retracted_at retraction_reason folds url tags note "
    "supersedes"
)


@page
def listing(request: Request) -> HttpResponseBase:
    user, filters = request.user, ResultFilterForm(request)
    dataset = visible_dataset(request, pk) if (pk := filters.chosen.get("dataset")) else None
    results = filters.apply(Evaluation.objects.visible_to(user))
    if wanted_export(request):
        return export_query("results", results, _EXPORTED.split())
    shown = _page(request, results)
    restoring = filters.chosen.get("state") == "retracted"
    retractable = {r.pk for r in shown if not r.retracted_at and r.can_be_retracted_by(user)}
    context = {
        "switches": filters,
        "page": shown,
        "restoring": restoring,
        "tickable": restorable(user, [result.pk for result in shown]) if restoring else retractable,
        "undo": "undo" in request.GET and _retracted_with(request).exists(),
        "base": "portal/dataset_base.html" if dataset else "portal/results_base.html",
    }
    context |= dataset_context(request, dataset) if dataset else {}
    return render(request, "portal/results.html", context)


@form_page
def retraction(request: Request) -> HttpResponseBase:
    chosen, query = _chosen(request).live(), _filters_of(request.GET)
    form = RetractionForm(request.POST or None)
    if form.is_valid():
        # Results that arrived while the reason was typed were never shown.
        if newest := ids_in(request.POST, "newest"):
            chosen = chosen.filter(pk__lte=newest[0])
        if "spare_starter" in request.POST:
            chosen = chosen.exclude(source=Source.STARTER)
        query["undo"] = str(chosen.values_list("pk", flat=True).first())
        with errors_shown_on(form):
            retracted = retract(request.user, chosen, form.cleaned_data["reason"])
            messages.success(request, f"Retracted {counted(retracted, 'result')}.")
            return redirect(reverse("portal:results", query=query))
    back = reverse("portal:results", query=_filters_of(request.GET))
    summary = chosen.aggregate(
        total=Count("pk"),
        newest=Max("pk"),
        starter=Count("pk", filter=Q(source=Source.STARTER)),
        corrections=Count("supersedes"),
        own=Count("pk", filter=Q(submitter=request.user)),
    )
    if not summary["total"]:
        messages.info(request, "Tick the results to retract. They must be yours, and still count.")
        return redirect(back)
    context = summary | {
        "team": summary["total"] - summary["starter"],
        "others": summary["total"] - summary["starter"] - summary["own"],
        "form": form,
        "back": back,
        "results": _in_full(chosen)[:RETRACTIONS_SHOWN],
    }
    return render(request, "portal/retract.html", context)


@action
def restoration(request: Request) -> None:
    chosen = _retracted_with(request) if "undo" in request.GET else _chosen(request)
    retracted = chosen.exclude(retracted_at=None)
    if "matching" in request.GET and not request.user.is_admin:
        own = retracted.filter(retracted_by=request.user)
        ids = set(own.values_list("pk", flat=True))
        retracted = own.exclude(pk__in=ids - restorable(request.user, ids))
    if not (asked := retracted.count()):
        raise InputError("Tick the retracted results to restore.")
    restored = restore(request.user, retracted)
    messages.success(request, f"Restored {counted(restored, 'result')}.")
    if restored < asked:
        messages.info(request, f"Left {asked - restored:,} whose correction still counts.")


def _page(request: Request, results: QuerySet) -> Page:
    """Counting and searching cost more with every result, so only the page's rows are fetched."""

    def find() -> tuple[int, list[int]]:
        ids = paged(request, results.values_list("pk", flat=True))
        return ids.paginator.count, list(ids)

    total, ids = cached(request.user, ("results", request.GET.urlencode()), find)
    shown = paged(request, range(total))
    found = _in_full(Evaluation.objects.visible_to(request.user)).in_bulk(ids)
    shown.object_list = [found[pk] for pk in ids if pk in found]
    return shown


def _in_full(results: QuerySet) -> QuerySet:
    joined = results.select_related("dataset", "algorithm", "metric", "submitter", "retracted_by")
    return joined.defer("dataset__columns", "dataset__layout")


def _chosen(request: Request) -> EvaluationQuerySet:
    """The results ticked or, with `matching`, all the user's that the filters match."""
    user = request.user
    require_contributor(user)
    visible = Evaluation.objects.visible_to(user)
    if "matching" in request.GET:
        allowed = visible if user.is_admin else visible.filter(submitter=user)
        return ResultFilterForm(request).apply(allowed)
    ids = {*ids_in(request.GET, "id"), *ids_in(request.POST, "id")}
    ticked = visible.filter(pk__in=ids)
    if ticked.count() < len(ids):
        raise Http404("There is no such result.")
    return ticked


def _retracted_with(request: Request) -> EvaluationQuerySet:
    """What the user retracted at one stroke with the result that `undo` names."""
    own = Evaluation.objects.visible_to(request.user).filter(retracted_by=request.user)
    moment = own.filter(pk__in=ids_in(request.GET, "undo")).values("retracted_at")
    return own.filter(retracted_at__in=moment)


def _filters_of(query: QueryDict) -> QueryDict:
    filters = query.copy()
    for name in ("id", "matching", "undo"):
        filters.pop(name, None)
    return filters
