"""What to try on a dataset and why, or how far its profile has come."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from autogrd_kb.advice import verification
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.advice.recommendations import recommend
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset, DatasetStatus
from autogrd_kb.evaluations.champions import champion
from autogrd_kb.evaluations.models import Algorithm, Metric
from autogrd_kb.jobs.models import Job, JobKind, State
from autogrd_kb.portal.access import Request, action, page, visible_dataset
from autogrd_kb.portal.context import dataset_context, job_context
from autogrd_kb.portal.forms.queries import AdviceQueryForm
from autogrd_kb.portal.lists import export_records, wanted_export
from autogrd_kb.portal.verification import folds_in_words, latest_verification
from ranking.advice.advice import AdviceDetails, AlgorithmPick, FamilyPick, FiredRule, Neighbour

PICKS_SHOWN = 5
# The sources of reasons that name nothing which a reader could check or change.
TECHNICAL_SOURCES = ("statistics", "embedding")
STAGES = {
    "reading": ("Reading the file", "Types, missing values and a sample of the rows."),
    "statistics": ("Measuring it", "Size, balance, skew and correlations."),
    "embedding": ("Embedding it", "A forest joins rows that are alike; their graph is summarised."),
    "probes": ("Running quick trials", "Small models of every kind, on a sample."),
}


@page
def advice(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    context = dataset_context(request, dataset)
    if not dataset.is_ready:
        return render(request, "portal/progress.html", context | _progress(request, dataset))

    switches = AdviceQueryForm(request, dataset.task)
    metric = switches.chosen_metric()
    answer = recommend(request.user, dataset, metric.name, switches.question())
    given = answer.advice
    if wanted := wanted_export(request):
        return _export(dataset, given, wanted)
    runnable = [pick for pick in given.algorithms if pick.runnable]
    borrowed = {name for name, settings in answer.settings.items() if settings.borrowed}
    with_code = [p for p in given.algorithms if p.runnable or (p.code and p.name in borrowed)]
    asked_for = (pick for pick in with_code if pick.name == request.GET.get("code"))
    top = runnable[: verification.DEFAULT_TOP]
    known = Algorithm.objects.known_on(dataset)
    algorithms = known.filter(name__in=[pick.name for pick in given.algorithms])
    pinned = TrainedModel.objects.filter(metric=metric, pinned=True)
    reasons = [each for each in given.reasons if each.source not in TECHNICAL_SOURCES]
    context |= {
        "switches": switches,
        "answer": answer,
        "advice": given,
        "reasons": reasons or given.reasons,
        "picks": given.algorithms if "all" in request.GET else given.algorithms[:PICKS_SHOWN],
        "champion": champion(dataset, metric.name),
        "measured": any(pick.status for pick in given.algorithms),
        "pinned": pinned.values("version", "created_at").first(),
        "notes": [note for note in given.notes if note != given.why_not_verified],
        "top": top,
        "untried": [pick for pick in runnable if pick.status is None][: verification.DEFAULT_TOP],
        "coded": next(asked_for, with_code[0] if with_code else None),
        "code_tabs": with_code[: verification.DEFAULT_TOP],
        "algorithm_ids": dict(algorithms.values_list("name", "pk")),
    }
    return render(request, "portal/advice.html", context | _verification(request, dataset, metric))


@page
def progress(request: Request, pk: int) -> HttpResponseBase:
    """Polled while the dataset is pending."""
    dataset = visible_dataset(request, pk)
    if dataset.status != DatasetStatus.PENDING:
        return HttpResponseClientRefresh()
    return render(request, "portal/advice/stages.html", _progress(request, dataset))


@page
def scores(request: Request, pk: int) -> HttpResponseBase:
    """Polled while the workers run algorithms. At the end the advice itself has changed."""
    dataset = visible_dataset(request, pk)
    metric = AdviceQueryForm(request, dataset.task).chosen_metric() if dataset.task else None
    context = _verification(request, dataset, metric) if metric else {}
    if not context.get("verification") or context["verification"].job.is_finished:
        return HttpResponseClientRefresh()
    return render(request, "portal/advice/verification.html", context)


@action
def verify(request: Request, pk: int) -> None:
    dataset = visible_dataset(request, pk)
    require_ready(dataset)
    switches = AdviceQueryForm(request, dataset.task)
    metric = switches.chosen_metric().name
    verification.verify(request.user, dataset, metric=metric, question=switches.question())


@action
def run(request: Request, pk: int) -> HttpResponseBase | None:
    """Run the algorithms named or, if none is, the whole catalogue."""
    names = [name for name in request.POST.getlist("algorithm") if name]
    verification.run_algorithms(request.user, visible_dataset(request, pk), names)
    if "show" in request.POST:
        return redirect(f"{reverse('portal:advice', args=[pk])}?{request.GET.urlencode()}")
    return None


def _progress(request: Request, dataset: Dataset) -> dict[str, Any]:
    job = Job.objects.filter(dataset=dataset, kind=JobKind.PROFILE).first()
    running = job is not None and job.state == State.RUNNING
    reached = list(STAGES).index(job.stage) if job and running and job.stage in STAGES else -1
    context = {"dataset": dataset, "stages": STAGES.values(), "reached": reached}
    return context | job_context(request, job)


def _verification(request: Request, dataset: Dataset, metric: Metric) -> dict[str, Any]:
    found = latest_verification(request.user, dataset, metric)
    context = {
        "dataset": dataset,
        "metric": metric,
        "verification": found,
        "folds": folds_in_words(dataset),
    }
    return context | job_context(request, found.job if found else None)


def _export(dataset: Dataset, given: AdviceDetails, wanted: str) -> HttpResponseBase:
    name = f"{dataset.name} {given.metric} {wanted}"
    match wanted:
        case "families":
            return export_records(name, FamilyPick, given.families)
        case "rules":
            return export_records(name, FiredRule, given.rules, {"terms": None})
        case "similar":
            return export_records(name, Neighbour, given.similar, {"key": None})
    return export_records(
        name, AlgorithmPick, given.algorithms, {"code": None, "other_scores": None}
    )
