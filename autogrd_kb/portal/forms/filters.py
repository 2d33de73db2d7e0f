"""The controls above a list. Each is one of the API's filters, under the same name."""

from copy import deepcopy
from typing import Any

from django import forms
from django_filters import FilterSet

from autogrd_kb.api.filters import DatasetFilter, EvaluationFilter, JobFilter
from autogrd_kb.datasets.details import tags_in_use
from autogrd_kb.portal.access import Request
from autogrd_kb.portal.forms.queries import QueryForm, choice, metric_choices, offered_metrics


class FilterForm(QueryForm):
    filterset_class: type[FilterSet]
    shown: tuple[str, ...]
    widgets: dict[str, forms.Widget] = {}

    def __init__(self, request: Request) -> None:
        super().__init__(request.GET)
        self._filters = self.filterset_class(request.GET, request=request).filters
        for name in (*self.shown, *self.tucked):
            field = self.fields[name] = self._filters[name].field
            field.widget, field.help_text = deepcopy(self.widgets.get(name, field.widget)), ""

    def apply(self, queryset: Any) -> Any:
        for name, value in self.chosen.items():
            queryset = self._filters[name].filter(queryset, value)
        return queryset


class DatasetFilterForm(FilterForm):
    filterset_class = DatasetFilter
    shown = ("search", "tag", "task", "whose", "ordering")
    tucked = ("owner", "status")
    widgets = {"search": forms.SearchInput({"placeholder": "Name, group, tag or notes"})}

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        tags = sorted({*tags_in_use(request.user), self.chosen.get("tag", "")} - {""})
        self.fields["tag"].widget = forms.Select(choices=[("", "Any"), *((t, t) for t in tags)])


class ResultFilterForm(FilterForm):
    filterset_class = EvaluationFilter
    shown = ("search", "metric", "whose", "state", "ordering", "dataset", "imported_in")
    tucked = ("tag", "author", "param", "since", "until")
    widgets = {
        "search": forms.SearchInput({"placeholder": "Dataset, algorithm or protocol"}),
        "param": forms.TextInput({"placeholder": "max_depth=4"}),
        **dict.fromkeys(("since", "until"), forms.DateInput({"type": "date"})),
        **dict.fromkeys(("dataset", "imported_in"), forms.HiddenInput()),
    }

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.fields["metric"] = choice("Metric", metric_choices(offered_metrics(request)), "Any")


class JobFilterForm(FilterForm):
    filterset_class = JobFilter
    shown = ("state", "kind")
