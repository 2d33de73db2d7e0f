"""What a file of results does not say."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote

from django import forms

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.imports.placement import Placement
from autogrd_kb.portal.forms.queries import choice
from autogrd_kb.portal.forms.results import family_choice
from autogrd_kb.portal.forms.tables import DialectForm, text
from ranking.results.importers import FIELDS, ImportOptions

_COLUMN_PREFIX, _DATASET_PREFIX = "column_", "dataset."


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
        for name in FIELDS:
            label = f"{name.replace('_', ' ').capitalize()} column"
            self.fields[_COLUMN_PREFIX + name] = text(label, "Detect")

    def column_fields(self) -> list[forms.BoundField]:
        return [self[_COLUMN_PREFIX + name] for name in FIELDS]

    def arguments(self) -> dict[str, Any]:
        """Those of `import_file`."""
        stated = self.stated()
        columns = {name: stated.pop(_COLUMN_PREFIX + name, None) for name in FIELDS}
        return {
            "changed": stated.pop("changed", ""),
            "skip_unknown_datasets": stated.pop("skip_unknown", False),
            "options": ImportOptions(**stated, columns={k: v for k, v in columns.items() if v}),
            "datasets": {
                unquote(name.removeprefix(_DATASET_PREFIX)): int(pk)
                for name, pk in self.data.items()
                if name.startswith(_DATASET_PREFIX) and pk.isdecimal() and len(pk) <= 18
            },
        }

    def placements(
        self, placements: Sequence[Placement], most: int
    ) -> list[tuple[Placement, forms.BoundField | None]]:
        """Each with a control, where its name fits several datasets. Those are always shown."""
        ordered = sorted(placements, key=lambda each: (not each.namesakes, bool(each.dataset)))
        return [
            (each, self._namesakes(each) if each.namesakes else None)
            for place, each in enumerate(ordered)
            if place < most or each.namesakes
        ]

    def _namesakes(self, placement: Placement) -> forms.BoundField:
        name = _DATASET_PREFIX + quote(str(placement.name), safe="")
        widget = forms.Select({"aria-label": f"Dataset for {placement.name}"})
        by_default = None if name in self.data else placement.dataset
        blank = _told_apart(by_default) if by_default else "Choose…"
        options = [(each.pk, _told_apart(each)) for each in placement.namesakes]
        self.fields[name] = choice("", options, blank, widget=widget)
        return self[name]


def _told_apart(dataset: Dataset) -> str:
    whose = dataset.owner or dataset.get_origin_display()
    return f"Number {dataset.pk}: {whose}, {dataset.created_at:%Y-%m-%d}"
