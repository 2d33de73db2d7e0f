"""What to build a model for."""

from typing import Any

from django import forms

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.fits.builds import DEFAULT_BUDGET, MAX_BUDGET
from autogrd_kb.portal.forms.queries import choice
from ranking.catalogue import configurations
from ranking.tables import ColumnType
from ranking.vocabulary.metrics import DEFAULT_METRICS
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed


class FitForm(forms.Form):
    metric = forms.ChoiceField(required=False, help_text="What the model should be best at.")
    budget = forms.FloatField(
        label="Budget, in seconds",
        initial=DEFAULT_BUDGET,
        min_value=1,
        max_value=MAX_BUDGET,
        help_text="A ceiling: it stops early when more work is unlikely to help.",
    )

    def __init__(
        self, data: Any, files: Any, dataset: Dataset, metric: Metric | None = None
    ) -> None:
        chosen = "" if not metric or metric.name in DEFAULT_METRICS.values() else metric.name
        super().__init__(data or None, files or None, initial={"metric": chosen})
        field: Any = self.fields["metric"]
        usual = "Accuracy, balanced if a class is rare" if dataset.classes else "RMSE"
        metrics = Metric.objects.filter(task=dataset.task)
        field.choices = [("", f"Automatic: {usual}"), *((m.name, m.label) for m in metrics)]
        numbers = [c["name"] for c in dataset.columns if c["type"] == ColumnType.NUMERIC]
        columns = [(name, name) for name in numbers if name != dataset.target]
        self.fields["weight_column"] = choice(
            "Row weights",
            columns,
            "All equal",
            help_text="A column that says how much each row counts.",
        )
        self._further = _further_fields(dataset, columns)
        self.fields |= self._further

    def usual_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self._further]

    def further_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._further]

    def clean(self) -> dict[str, Any]:
        """As the keywords of `start_fit`."""
        stated = self.cleaned_data
        rising, falling = stated.pop("rising", ()), stated.pop("falling", ())
        if both := [name for name in rising if name in falling]:
            raise forms.ValidationError(
                f"Predictions cannot both rise and fall with {listed(both)}."
            )
        stated["monotone"] = dict.fromkeys(rising, 1) | dict.fromkeys(falling, -1)
        stated["include"] = [stated["include"]] if stated.get("include") else []
        return stated


def _further_fields(dataset: Dataset, columns: list[tuple[str, str]]) -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    if not dataset.classes:
        fields["exposure"] = choice(
            "Exposure",
            columns,
            "None",
            help_text="What the target is in proportion to, such as years insured.",
        )
        fields["quantile"] = forms.FloatField(
            min_value=0.001,
            max_value=0.999,
            required=False,
            help_text="Predict this quantile, such as 0.9, in place of the mean.",
        )
    if columns and (dataset.classes or 0) <= 2:
        for name, verb in (("rising", "rise"), ("falling", "fall")):
            label = f"Predictions only {verb} with"
            fields[name] = forms.MultipleChoiceField(label=label, choices=columns, required=False)
    entries = configurations(Task(dataset.task))
    averages = {entry.averaged_as for entry in entries}
    names = [e.name for e in entries if e.name not in averages and not e.recipe.install_command]
    fields["include"] = choice("Also try", [(name, name) for name in sorted(names)], "Nothing more")
    fields["holdout"] = forms.FileField(
        required=False, help_text="Your own labelled test rows. The score is then that of these."
    )
    return fields
