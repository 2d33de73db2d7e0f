"""A team's pipeline, as JSON."""

import json
from typing import Any

from django import forms

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset, Visibility
from autogrd_kb.portal.forms.results import family_choice

EXAMPLE = {
    "version": 1,
    "columns": "rich",
    "model": {"call": "lightgbm.LGBMClassifier", "keywords": {"num_leaves": 23}},
}


class RecipeForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH, help_text="The name of your own recipe gets a new version."
    )
    description = forms.CharField(required=False)
    recipe = forms.CharField(
        widget=forms.Textarea({"rows": 14, "class": "source", "spellcheck": "false"}),
        initial=json.dumps(EXAMPLE, indent=2),
    )
    family = family_choice(None, "")
    dataset = forms.ModelChoiceField(
        Dataset.objects.none(),
        label="Who may use it",
        required=False,
        empty_label="The whole team",
        help_text="If it names secret columns, keep it to a private dataset.",
    )
    new_version = forms.BooleanField(label="It is a new version of that one", required=False)

    def __init__(self, data: Any, user: User, **options: Any) -> None:
        super().__init__(data or None, **options)
        field: Any = self.fields["dataset"]
        field.queryset = user.datasets.filter(visibility=Visibility.PRIVATE).only("name", "owner")
        field.label_from_instance = "Only on {}".format

    def clean_recipe(self) -> Any:
        try:
            return json.loads(self.cleaned_data["recipe"])
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON. {error}.") from None


class RecipeChangesForm(forms.Form):
    description = forms.CharField(required=False)
    retired = forms.BooleanField(
        label="Retired: keep its results, but no longer advise, run or blend it", required=False
    )
