"""Switches live in the address, so a link shows what its sender saw."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import QuerySet

from autogrd_kb.evaluations.models import Metric
from autogrd_kb.portal.access import Request
from ranking.advice.advice import Question
from ranking.rankers.methods import DEFAULT_METHOD, METHODS
from ranking.vocabulary.families import families_of
from ranking.vocabulary.metrics import DEFAULT_METRICS
from ranking.vocabulary.tasks import Task

Choices = Iterable[tuple[Any, Any]]


def choice(
    label: str, choices: Choices, blank: str | None = None, **more: Any
) -> forms.ChoiceField:
    """An optional choice. `blank` is the label of choosing nothing."""
    first = [("", blank)] if blank else []
    return forms.ChoiceField(label=label, choices=[*first, *choices], required=False, **more)


def metric_choices(metrics: Iterable[Metric]) -> list[tuple[str, Any]]:
    by_task: dict[str, list[tuple[str, str]]] = {}
    for metric in metrics:
        entry = (metric.name, metric.label)
        by_task.setdefault(metric.task.capitalize(), []).append(entry)
    return list(by_task.items())


def offered_metrics(request: Request) -> QuerySet[Metric]:
    """Those in use, and the one that the address names."""
    named = request.GET.get("metric", "").replace("\0", "")
    return Metric.objects.offered(request.user) | Metric.objects.filter(name=named)


class QueryForm(forms.Form):
    """A value that makes no sense is reported beside its control, and otherwise ignored."""

    tucked: tuple[str, ...] = ()  # the fields behind "More filters"

    def __init__(self, query: Mapping[str, Any], **defaults: str) -> None:
        super().__init__(defaults | {name: value for name, value in query.items() if value})

    @cached_property
    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    def tucks_a_choice(self) -> bool:
        return any(name in self.data for name in self.tucked)


class MetricQueryForm(QueryForm):
    metric = choice("Metric", [])

    def __init__(
        self, request: Request, task: str | None = None, default: str | None = None
    ) -> None:
        self._default = default or DEFAULT_METRICS[Task(task or Task.CLASSIFICATION)]
        super().__init__(request.GET, metric=self._default)
        metrics = offered_metrics(request)
        self._metrics = {m.name: m for m in (metrics.filter(task=task) if task else metrics)}
        self.fields["metric"] = choice("Metric", metric_choices(self._metrics.values()))

    def chosen_metric(self) -> Metric:
        return self._metrics[self.chosen.get("metric", self._default)]


class LevelQueryForm(MetricQueryForm):
    level = choice("Compare", [("algorithm", "Algorithms"), ("family", "Families")])

    def chosen_level(self) -> str:
        return self.chosen.get("level", "algorithm")


class AdviceQueryForm(MetricQueryForm):
    family = choice("Family", [])
    within = choice(
        "Time for one fit",
        [(0.1, "Under 0.1 s"), (1, "Under 1 s"), (10, "Under 10 s"), (60, "Under a minute")],
        "Any",
    )
    method = choice("Method", [(name, name) for name in METHODS])
    interpretable = forms.BooleanField(label="Interpretable only", required=False)

    def __init__(self, request: Request, task: str) -> None:
        super().__init__(request, task)
        families = [(family.name, family.title) for family in families_of(Task(task))]
        self.fields["family"] = choice("Family", families, "Any")

    def question(self) -> Question:
        chosen = self.chosen
        return Question(
            method=chosen.get("method", DEFAULT_METHOD),
            interpretable="interpretable" in chosen,
            max_fit_seconds=float(chosen["within"]) if "within" in chosen else None,
            families=(chosen["family"],) if "family" in chosen else (),
        )


class GroupQueryForm(MetricQueryForm):
    name = forms.CharField(required=False, widget=forms.HiddenInput)


class TrialsQueryForm(MetricQueryForm):
    def __init__(self, request: Request, task: str, algorithms: Iterable[str]) -> None:
        super().__init__(request, task)
        self.fields["algorithm"] = choice("Algorithm", [(n, n) for n in algorithms], "Choose…")


class ComparisonQueryForm(QueryForm):
    metric = forms.CharField(widget=forms.HiddenInput)
    protocol = forms.CharField(widget=forms.HiddenInput)

    def __init__(
        self, query: Mapping[str, Any], names: list[str], metric: str, protocol: str
    ) -> None:
        """`names` are those of a leaderboard, best first."""
        self._leaders = names[0], names[1]
        pair = {side: query[side] for side in "ab" if side in query}
        super().__init__(pair, a=names[0], b=names[1], metric=metric, protocol=protocol)
        for side, label in (("a", "Compare"), ("b", "With")):
            self.fields[side] = choice(label, [(name, name) for name in names])

    def pair(self) -> tuple[str, str]:
        return self.chosen.get("a", self._leaders[0]), self.chosen.get("b", self._leaders[1])
