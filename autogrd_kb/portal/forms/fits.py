"""What to build a model for."""

from typing import Any

from django import forms

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.fits.builds import DEFAULT_BUDGET, MAX_BUDGET
from autogrd_kb.portal.forms.queries import choice
from ranking.tables import ColumnType
from ranking.vocabulary.metrics import DEFAULT_METRICS


class FitForm(forms.Form):
    metric = forms.ChoiceField(required=False, help_text="What the model should be best at.")
    budget = forms.FloatField(
        label="Budget, in seconds",
        initial=DEFAULT_BUDGET,
        min_value=1,
        max_value=MAX_BUDGET,
        help_text="A ceiling: it stops early when more work is unlikely to help.",
    )

    def __init__(self, data: Any, dataset: Dataset, metric: Metric | None = None) -> None:
        chosen = "" if not metric or metric.name in DEFAULT_METRICS.values() else metric.name
        super().__init__(data or None, initial={"metric": chosen})
        field: Any = self.fields["metric"]
        usual = "Accuracy, balanced if a class is rare" if dataset.classes else "RMSE"
        metrics = Metric.objects.filter(task=dataset.task)
        field.choices = [("", f"Automatic: {usual}"), *((m.name, m.label) for m in metrics)]
        numbers = [c["name"] for c in dataset.columns if c["type"] == ColumnType.NUMERIC]
        self.fields["weight_column"] = choice(
            "Row weights",
            [(name, name) for name in numbers if name != dataset.target],
            "All equal",
            help_text="A column that says how much each row counts.",
        )
