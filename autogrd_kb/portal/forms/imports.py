"""What a file of results does not say."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote

from django import forms

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.imports.placement import Placement
from autogrd_kb.portal.forms.queries import choice
from autogrd_kb.portal.forms.results import family_choice
from autogrd_kb.portal.forms.tables import DialectForm, text
from ranking.results.importers import FIELDS, ImportOptions
from ranking.vocabulary.errors import InputError

_COLUMN_PREFIX, _DATASET_PREFIX = "column_", "dataset."
_PARAMETER_PREFIX, _OTHER_NAME_PREFIX = "parameter.", "named."


class ImportForm(DialectForm):
    dataset = text("Dataset", "From the file")
    algorithm = text("Algorithm", "From the file")
    metric = text("Metric", "From the file")
    protocol = text("Protocol", "From the file")
    family = family_choice(None, "")
    changed = choice(
        "Changed scores",
        [("corrections", "Corrections of earlier ones"), ("repeats", "Repeats of the runs")],
        "Detect",
    )
    percent = forms.BooleanField(label="Scores are percentages", required=False)
    skip_unknown = forms.BooleanField(label="Skip datasets that are not here", required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self._unknown: dict[str, str] = {}  # why a name that was typed for a dataset fits none
        for name in FIELDS:
            label = f"{name.replace('_', ' ').capitalize()} column"
            self.fields[_COLUMN_PREFIX + name] = text(label, "Detect")

    def column_fields(self) -> list[forms.BoundField]:
        return [self[_COLUMN_PREFIX + name] for name in FIELDS]

    def arguments(self, user: User) -> dict[str, Any]:
        """Those of `import_file`."""
        stated = self.stated()
        columns = {name: stated.pop(_COLUMN_PREFIX + name, None) for name in FIELDS}
        changed, skip_unknown = stated.pop("changed", ""), stated.pop("skip_unknown", False)
        options = ImportOptions(
            **stated,
            columns={name: column for name, column in columns.items() if column},
            parameters=list(self._entries(_PARAMETER_PREFIX)),
        )
        datasets = {
            name: int(pk)
            for name, pk in self._entries(_DATASET_PREFIX).items()
            if pk.isdecimal() and len(pk) <= 18
        }
        for name, typed in self._entries(_OTHER_NAME_PREFIX).items():
            try:
                datasets[name] = find_dataset(user, typed).pk
            except InputError as error:
                self._unknown[name] = str(error)
        return {
            "changed": changed,
            "skip_unknown_datasets": skip_unknown,
            "options": options,
            "datasets": datasets,
        }

    def parameter_fields(self, unread: Sequence[str]) -> list[forms.BoundField]:
        """A tick for each column that is marked as a parameter, or could be."""
        columns = sorted({*unread, *self._entries(_PARAMETER_PREFIX)})
        fields = (forms.BooleanField(label=column, required=False) for column in columns)
        return [self._add(_PARAMETER_PREFIX, *pair) for pair in zip(columns, fields, strict=True)]

    def placements(
        self, placements: Sequence[Placement], most: int
    ) -> list[tuple[Placement, forms.BoundField | None]]:
        """Each with a control, where its name fits several datasets or none. Those come first."""
        typed = self._entries(_OTHER_NAME_PREFIX)
        controls = [(each, self._control(each, each.name in typed)) for each in placements]
        ordered = sorted(controls, key=lambda pair: pair[1] is None)
        return [pair for place, pair in enumerate(ordered) if place < most or pair[1] is not None]

    def _control(self, placement: Placement, is_pointed: bool) -> forms.BoundField | None:
        if placement.namesakes:
            return self._namesakes(placement)
        if placement.dataset and not is_pointed:
            return None
        label = f"Dataset for {placement.name}"
        attrs = {"aria-label": label, "placeholder": "Choose one", "list": "id_dataset_list"}
        problem = self._unknown.get(placement.name, "")
        field = forms.CharField(required=False, widget=forms.TextInput(attrs), help_text=problem)
        return self._add(_OTHER_NAME_PREFIX, placement.name, field)

    def _namesakes(self, placement: Placement) -> forms.BoundField:
        widget = forms.Select({"aria-label": f"Dataset for {placement.name}"})
        by_default = None if placement.name in self._entries(_DATASET_PREFIX) else placement.dataset
        blank = _told_apart(by_default) if by_default else "Choose…"
        options = [(each.pk, _told_apart(each)) for each in placement.namesakes]
        return self._add(_DATASET_PREFIX, placement.name, choice("", options, blank, widget=widget))

    def _add(self, prefix: str, subject: str, field: forms.Field) -> forms.BoundField:
        """A field about one of the file's columns or datasets, which `_entries` reads back."""
        name = prefix + quote(subject, safe="")
        self.fields[name] = field
        return self[name]

    def _entries(self, prefix: str) -> dict[str, str]:
        named = (name for name in self.data if name.startswith(prefix))
        return {unquote(name.removeprefix(prefix)): self.data[name] for name in named}


def _told_apart(dataset: Dataset) -> str:
    whose = dataset.owner or dataset.get_origin_display()
    return f"Number {dataset.pk}: {whose}, {dataset.created_at:%Y-%m-%d}"
