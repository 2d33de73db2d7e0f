"""One result, its story and its correction, and the reason for taking some back."""

import secrets
from collections.abc import Iterable
from typing import Any

from django import forms

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset
from autogrd_kb.evaluations.boards import leaderboard_protocol, scored_metric
from autogrd_kb.evaluations.models import Evaluation, Metric
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.portal.forms.pasted import FoldsField, ParametersField
from autogrd_kb.portal.forms.queries import choice, metric_choices
from autogrd_kb.portal.forms.tables import text
from autogrd_kb.portal.protocols import protocol_meaning
from ranking.results.codec import from_json
from ranking.results.problems import FieldError
from ranking.results.result import Result, Status
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import FAMILIES

OUTCOMES: dict[str, str] = {
    Status.OK: "Finished",
    Status.FAILED: "Failed",
    Status.TIMEOUT: "Ran out of time",
    Status.OUT_OF_MEMORY: "Ran out of memory",
}
_ABOUT_PROTOCOLS = "How the rows were split. Only scores under one protocol are compared."


def family_choice(task: str | None, help_text: str) -> forms.ChoiceField:
    titles = {each.name: each.title for each in reversed(FAMILIES) if task in (None, each.task)}
    choices = sorted(titles.items(), key=lambda entry: entry[1])
    return choice("Family", choices, "Recognise it", help_text=help_text)


class StoryForm(forms.Form):
    url = forms.CharField(label="Link to the run", required=False, widget=forms.URLInput)
    tags = forms.CharField(required=False, help_text="Separate them with commas.")
    note = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))

    @classmethod
    def about(cls, result: Evaluation, data: Any) -> "StoryForm":
        initial = {"url": result.url, "tags": ", ".join(result.tag_list), "note": result.note}
        return cls(data or None, initial=initial)

    def clean_tags(self) -> list[str]:
        return [tag.strip() for tag in self.cleaned_data["tags"].split(",") if tag.strip()]


class CorrectionForm(forms.Form):
    value = forms.FloatField(label="Score", required=False)
    folds = FoldsField()
    reason = forms.CharField(label="What was wrong", required=False, max_length=1000)

    @classmethod
    def about(cls, result: Evaluation, data: Any) -> "CorrectionForm":
        return cls(data or None, auto_id="id_corrected_%s")

    def clean(self) -> None:
        stated = self.cleaned_data
        if not self.errors and stated["value"] is None and not stated["folds"]:
            self.add_error("value", "Give the right score, or its fold scores.")

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in _filled_in(self).items() if name != "reason"}


class RunForm(StoryForm):
    algorithm = forms.CharField(max_length=NAME_LENGTH, help_text="Such as xgboost or SVC.")
    params = ParametersField(
        label="Parameters",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "{'max_depth': 4}"}),
        help_text="As JSON or Python. Of several settings, the best one counts.",
    )
    # Sending the same form twice stores one result.
    key = forms.CharField(widget=forms.HiddenInput, initial=lambda: secrets.token_hex(12))


class PredictionsForm(RunForm):
    predictions = forms.FileField(help_text="CSV, Parquet or Excel: a row for each of the table's.")

    def __init__(self, data: Any, files: Any, dataset: Dataset) -> None:
        super().__init__(data or None, files or None)
        self.fields["family"] = family_choice(dataset.task, "Of a name that is new here, if known.")

    def run(self) -> Result:
        return from_json(_filled_in(self) | {"dataset": "", "metric": "", "predictions": None})


class ResultForm(RunForm):
    dataset = forms.CharField(max_length=NAME_LENGTH, help_text="Its name, or its number.")
    metric = forms.ChoiceField()
    value = forms.FloatField(label="Score", required=False, help_text="On held-out rows.")
    folds = FoldsField()
    protocol = text("Protocol", "The leaderboard's", _ABOUT_PROTOCOLS)
    status = forms.ChoiceField(
        label="Outcome",
        choices=OUTCOMES.items(),
        help_text="A run that did not finish has no score.",
    )
    fit_seconds = forms.FloatField(label="Seconds for one fit", required=False, min_value=0)

    def __init__(self, data: Any, dataset: Dataset | None, **options: Any) -> None:
        super().__init__(data, **options)
        self._dataset, task = dataset, dataset.task or None if dataset else None
        if dataset:
            del self.fields["dataset"]
        metrics = Metric.objects.filter(task=task) if task else Metric.objects.all()
        self.fields["metric"] = forms.ChoiceField(choices=metric_choices(metrics))
        self.fields["family"] = family_choice(task, "Needed only for a name that is new here.")
        if dataset and task:
            self._offer_leaderboard(dataset, metrics)

    def _offer_leaderboard(self, dataset: Dataset, metrics: Iterable[Metric]) -> None:
        """Start from the metric and the protocol of the dataset's leaderboard."""
        named = self.data.get("metric") or self.initial.get("metric")
        asked = next((each for each in metrics if each.name == named), None)
        metric = asked or scored_metric(dataset.task, None, dataset.standings.all())
        self.initial = {"metric": metric.name, **self.initial}
        if protocol := leaderboard_protocol(dataset, metric.name):
            self.initial = {"protocol": protocol, **self.initial}
            self.fields["protocol"].help_text = (
                f"The leaderboard's is “{protocol}”{protocol_meaning(protocol)}. If you split the "
                "rows another way, name it here: only scores under one protocol are compared."
            )

    def result(self, user: User) -> Result:
        try:
            dataset = self._dataset or find_dataset(user, self.cleaned_data["dataset"])
        except InputError as error:
            raise FieldError("dataset", str(error)) from None
        fields = _filled_in(self) | {"dataset": dataset.pk}
        return from_json(
            {"protocol": leaderboard_protocol(dataset, str(fields["metric"]))} | fields
        )


class RetractionForm(forms.Form):
    reason = forms.CharField(
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
        help_text="The team will see it beside each result.",
    )


def _filled_in(form: forms.Form) -> dict[str, Any]:
    return {name: value for name, value in form.cleaned_data.items() if value not in ("", None, [])}
