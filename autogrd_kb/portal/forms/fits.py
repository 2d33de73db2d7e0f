"""What to build a model for."""

from typing import Any

from django import forms

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.fits.builds import DEFAULT_BUDGET, MAX_BUDGET
from autogrd_kb.portal.forms.queries import choice
from ranking.tables import ColumnType


class FitForm(forms.Form):
    metric = forms.ChoiceField(help_text="What the model should be best at.")
    budget = forms.FloatField(
        label="Budget, in seconds",
        initial=DEFAULT_BUDGET,
        min_value=1,
        max_value=MAX_BUDGET,
        help_text="A ceiling: it stops early when more work is unlikely to help.",
    )

    def __init__(self, data: Any, dataset: Dataset, metric: Metric) -> None:
        super().__init__(data or None, initial={"metric": metric.name})
        field: Any = self.fields["metric"]
        field.choices = [(m.name, m.label) for m in Metric.objects.filter(task=dataset.task)]
        numbers = [c["name"] for c in dataset.columns if c["type"] == ColumnType.NUMERIC]
        self.fields["weight_column"] = choice(
            "Row weights",
            [(name, name) for name in numbers if name != dataset.target],
            "All equal",
            help_text="A column that says how much each row counts.",
        )
