"""Filters of the lists."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.details import clean_tags
from autogrd_kb.datasets.models import (
    TASK_CHOICES,
    DatasetQuerySet,
    DatasetStatus,
    Origin,
    Visibility,
)
from autogrd_kb.evaluations.models import EvaluationQuerySet, Source
from autogrd_kb.jobs.models import JobKind, State
from autogrd_kb.portal.access import Request
from autogrd_kb.portal.forms.queries import QueryForm, choice, metric_choices, offered_metrics
from autogrd_kb.portal.forms.tables import text
from ranking.vocabulary.errors import InputError


def _search(placeholder: str) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": placeholder})
    return forms.CharField(label="Search", required=False, max_length=200, widget=widget)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class DatasetFilters(QueryForm):
    q = _search("Name, group, owner, tag or notes")
    tag = choice("Tag", [])
    task = choice("Task", TASK_CHOICES, "Any")
    whose = choice(
        "Whose",
        [("mine", "Mine"), ("private", "Private"), ("team", "The team's"), ("starter", "Starter")],
        "Anyone's",
    )
    status = choice("Status", DatasetStatus.choices, "Any")
    order = choice("Order", [("name", "By name"), ("rows", "Largest first")], "Newest first")

    def __init__(self, query: Mapping[str, Any], tags: Iterable[str]) -> None:
        super().__init__(query)
        # A tag that nothing has must still filter, and so find nothing.
        offered = sorted({*tags, self.data.get("tag", "").replace("\0", "")} - {""})
        self.fields["tag"] = choice("Tag", [(tag, tag) for tag in offered], "Any")

    def apply(self, datasets: DatasetQuerySet, user: User) -> QuerySet:
        chosen = self.chosen
        whose = {
            "mine": Q(owner=user),
            "private": Q(visibility=Visibility.PRIVATE),
            "team": Q(visibility=Visibility.TEAM) & ~Q(origin=Origin.STARTER),
            "starter": Q(origin=Origin.STARTER),
        }
        orders = {"name": F("name").asc(), "rows": F("rows").desc(nulls_last=True)}
        if "order" in chosen:
            datasets = datasets.order_by(orders[chosen["order"]], "-pk")
        if "q" in chosen:
            by_owner = datasets.filter(owner__username__icontains=chosen["q"])
            datasets = datasets.search(chosen["q"]) | by_owner
        if "tag" in chosen:
            datasets = datasets.tagged(chosen["tag"])
        return datasets.filter(
            whose.get(chosen.get("whose", ""), Q()),
            **{name: chosen[name] for name in ("task", "status") if name in chosen},
        )


class ResultFilters(QueryForm):
    q = _search("Dataset, algorithm or protocol")
    metric = choice("Metric", [])
    whose = choice(
        "Whose", [("mine", "Mine"), ("team", "The team's"), ("starter", "Starter")], "Anyone's"
    )
    state = choice(
        "State",
        [("live", "Counted"), ("flagged", "Flagged"), ("failed", "Failed"), ("gone", "Retracted")],
        "Any",
    )
    order = choice("Order", [("score", "Best score first")], "Newest first")
    tag = text("Tag")
    author = text("Author")
    param = text("Parameter", "max_depth=4")
    since = _day("From")
    until = _day("To")
    dataset = forms.IntegerField(required=False, widget=forms.HiddenInput)
    imported = forms.IntegerField(min_value=1, required=False, widget=forms.HiddenInput)

    tucked = ("tag", "author", "param", "since", "until")

    def __init__(self, request: Request) -> None:
        super().__init__(request.GET)
        self.fields["metric"] = choice("Metric", metric_choices(offered_metrics(request)), "Any")

    def clean_tag(self) -> str:
        try:
            return ",".join(clean_tags(self.cleaned_data["tag"]))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def apply(self, results: EvaluationQuerySet, user: User) -> EvaluationQuerySet:
        chosen = self.chosen
        whose = {
            "mine": Q(submitter=user),
            "team": ~Q(source=Source.STARTER),
            "starter": Q(source=Source.STARTER),
        }
        states = {
            "live": Q(retracted_at=None),
            "flagged": ~Q(flag=""),
            "failed": Q(value=None),
            "gone": ~Q(retracted_at=None),
        }
        fields = {
            "metric": "metric__name",
            "dataset": "dataset",
            "imported": "entry__record",
            "author": "submitter__username__iexact",
            "since": "created_at__date__gte",
            "until": "created_at__date__lte",
        }
        if "tag" in chosen:
            results = results.tagged(chosen["tag"])
        if "param" in chosen:
            results = results.with_param(chosen["param"])
        if "order" in chosen:
            results = results.best_first()
        if words := chosen.get("q"):
            named = Q(dataset__name__icontains=words) | Q(algorithm__name__icontains=words)
            results = results.filter(named | Q(protocol__icontains=words))
        return results.filter(
            whose.get(chosen.get("whose", ""), Q()),
            states.get(chosen.get("state", ""), Q()),
            **{field: chosen[name] for name, field in fields.items() if name in chosen},
        )


class JobFilters(QueryForm):
    state = choice("State", State.choices, "Any")
    kind = choice("Kind", JobKind.choices, "Any")


class ActivityFilters(QueryForm):
    dataset = forms.IntegerField(required=False, widget=forms.HiddenInput)
