"""The first page, and the list of who contributed what."""

from dataclasses import dataclass
from operator import attrgetter

from django.db.models import Count, Q
from django.http import HttpResponseBase
from django.shortcuts import render

from autogrd_kb.accounts.audit import lines_for
from autogrd_kb.accounts.models import User
from autogrd_kb.advice.cache import cached
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.batches import in_batches
from autogrd_kb.datasets.history import events_for
from autogrd_kb.datasets.models import Dataset, DatasetStatus, Origin
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.groups.notices import groups_needing_attention
from autogrd_kb.portal.access import Request, page, visible_dataset
from autogrd_kb.portal.lists import export, ids_in, paged, wanted_export
from ranking.vocabulary.metrics import DEFAULT_METRICS

EVENTS_SHOWN = 6


@dataclass(frozen=True)
class KnowledgeBaseCounts:
    datasets: int
    from_team: int
    results: int
    algorithms: int
    showcase: int | None  # a ready dataset, for someone who cannot add one


@dataclass(frozen=True)
class RegretBar:
    label: str
    regret: float  # percent
    style: str = ""


@page
def home(request: Request) -> HttpResponseBase:
    user = request.user
    served = TrainedModel.objects.filter(served=True, metric__name__in=DEFAULT_METRICS.values())
    context = {
        "holdings": cached(user, "holdings", lambda: _holdings(user)),
        "attention": groups_needing_attention(user),
        "events": list(lines_for(user, events_for(user)[:EVENTS_SHOWN])),
        "records": [
            (model, _record(model.reports["algorithm"]["methods"]))
            for model in served.select_related("metric").order_by("metric")
            if "algorithm" in model.reports
        ],
    }
    return render(request, "portal/home.html", context)


@page
def activity(request: Request) -> HttpResponseBase:
    events, dataset = events_for(request.user), None
    if ids := ids_in(request.GET, "dataset"):
        dataset = visible_dataset(request, ids[0])
        events = events.filter(dataset_id=dataset.pk)
    if wanted_export(request):
        columns = ["created_at", "actor", "action", "dataset", "detail"]
        lines = lines_for(request.user, in_batches(events))
        return export("activity", columns, map(attrgetter(*columns), lines))
    shown = paged(request, events)
    context = {"page": shown, "events": list(lines_for(request.user, shown)), "dataset": dataset}
    return render(request, "portal/activity.html", context)


def _record(methods: dict[str, dict[str, float]]) -> list[RegretBar]:
    return [
        RegretBar("Best of its top three", methods["auto"]["regret_at_3"]),
        RegretBar("Its first pick", methods["auto"]["regret_at_1"]),
        RegretBar("One fixed ranking", methods["average"]["regret_at_1"], "none"),
    ]


def _holdings(user: User) -> KnowledgeBaseCounts:
    datasets = Dataset.objects.visible_to(user)
    results = Evaluation.objects.visible_to(user).live()
    return KnowledgeBaseCounts(
        **datasets.aggregate(
            datasets=Count("pk"), from_team=Count("pk", filter=~Q(origin=Origin.STARTER))
        ),
        **results.aggregate(
            results=Count("pk"),
            algorithms=Count("algorithm", distinct=True),
        ),
        showcase=datasets.filter(status=DatasetStatus.READY).values_list("pk", flat=True).first(),
    )
