"""One result, its story and its correction, and the reason for taking some back."""

import ast
import json
import re
import secrets
from contextlib import suppress
from typing import Any

from django import forms

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset
from autogrd_kb.evaluations.models import Evaluation, Metric
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.portal.forms.queries import choice, metric_choices
from autogrd_kb.portal.forms.tables import text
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
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")  # a phone or a chat curls them


def family_choice(task: str | None, help_text: str) -> forms.ChoiceField:
    titles = {each.name: each.title for each in reversed(FAMILIES) if task in (None, each.task)}
    choices = sorted(titles.items(), key=lambda entry: entry[1])
    return choice("Family", choices, "Recognise it", help_text=help_text)


class ParametersField(forms.CharField):
    """Names and values, as people paste them: JSON, a Python dict, or keyword arguments."""

    def clean(self, value: Any) -> dict[str, Any]:
        typed = super().clean(value).translate(_STRAIGHT_QUOTES)
        for read in (json.loads, ast.literal_eval, _keywords):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(found := read(typed or "{}"), dict):
                    return found
        raise forms.ValidationError("Give names and plain values, as in {'max_depth': 4}.")


def _keywords(typed: str) -> dict[Any, Any] | None:
    match ast.parse(f"dict({typed}\n)", mode="eval").body:
        case ast.Call(ast.Name(), [], keywords) if all(each.arg for each in keywords):
            return {each.arg: ast.literal_eval(each.value) for each in keywords}
    return None


class FoldsField(forms.CharField):
    """Numbers as typed, or as Python or NumPy prints them."""

    def __init__(self) -> None:
        help_text = "In order. They give the score an interval, and let it be compared."
        widget = forms.TextInput({"placeholder": "0.81, 0.79, 0.83"})
        super().__init__(label="Fold scores", required=False, widget=widget, help_text=help_text)

    def clean(self, value: Any) -> list[float]:
        typed = re.sub(r"(np\.)?(array|float\d+)|[][()]", " ", super().clean(value))
        # "0,81 0,79" has decimal commas; "0.81,0.79" and "3,4,5" have none.
        decimal_commas = re.fullmatch(r"\s*(-?\d+,\d+([;\s]+|,\s+|$))+", typed)
        typed = re.sub(r"(?<=\d),(?=\d)", ".", typed) if decimal_commas else typed
        try:
            return [float(number) for number in re.split(r"[,;\s]+", typed) if number]
        except ValueError:
            raise forms.ValidationError("Give numbers, as in 0.81, 0.79, 0.83.") from None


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
    note = forms.CharField(label="What was wrong", required=False)

    @classmethod
    def about(cls, result: Evaluation, data: Any) -> "CorrectionForm":
        return cls(data or None, auto_id="id_corrected_%s")

    def clean(self) -> None:
        stated = self.cleaned_data
        if not self.errors and stated["value"] is None and not stated["folds"]:
            self.add_error("value", "Give the right score, or its fold scores.")

    def changes(self) -> dict[str, Any]:
        return _filled_in(self)


class ResultForm(StoryForm):
    dataset = forms.CharField(max_length=NAME_LENGTH, help_text="Its name, or its number.")
    algorithm = forms.CharField(max_length=NAME_LENGTH, help_text="Such as xgboost or SVC.")
    metric = forms.ChoiceField()
    value = forms.FloatField(label="Score", required=False, help_text="On held-out rows.")
    folds = FoldsField()
    protocol = text("Protocol", "5-fold", "How the rows were split. Only equal ones are compared.")
    status = forms.ChoiceField(
        label="Outcome",
        choices=OUTCOMES.items(),
        help_text="A run that did not finish has no score.",
    )
    fit_seconds = forms.FloatField(label="Seconds for one fit", required=False, min_value=0)
    params = ParametersField(
        label="Parameters",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "{'max_depth': 4}"}),
        help_text="As JSON or Python. Of several settings, the best one counts.",
    )
    # Sending the same form twice stores one result.
    key = forms.CharField(widget=forms.HiddenInput, initial=lambda: secrets.token_hex(12))

    def __init__(self, data: Any, dataset: Dataset | None, **options: Any) -> None:
        super().__init__(data, **options)
        self._dataset, task = dataset, dataset.task or None if dataset else None
        if dataset:
            del self.fields["dataset"]
        metrics = Metric.objects.filter(task=task) if task else Metric.objects.all()
        self.fields["metric"] = forms.ChoiceField(choices=metric_choices(metrics))
        self.fields["family"] = family_choice(task, "Needed only for a name that is new here.")

    def result(self, user: User) -> Result:
        try:
            dataset = self._dataset or find_dataset(user, self.cleaned_data["dataset"])
        except InputError as error:
            raise FieldError("dataset", str(error)) from None
        return from_json(_filled_in(self) | {"dataset": dataset.pk})


class RetractionForm(forms.Form):
    reason = forms.CharField(
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
        help_text="The team will see it beside each result.",
    )


def _filled_in(form: forms.Form) -> dict[str, Any]:
    return {name: value for name, value in form.cleaned_data.items() if value not in ("", None, [])}
