"""What is said about a table: how to read it, and what to call it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import quote, unquote

from django import forms

from autogrd_kb.datasets.details import Details
from autogrd_kb.datasets.models import NAME_LENGTH, TASK_CHOICES, Dataset, Visibility
from autogrd_kb.portal.forms.queries import Choices, choice
from autogrd_kb.portal.preview import ColumnSample, Preview
from ranking.tables import ColumnType, ReadOptions
from ranking.vocabulary.tasks import Task

DETECT = "Detect"
_TYPE_PREFIX, _WAITING_PREFIX = "type.", "waiting."
_DELIMITERS = [
    ("", DETECT),
    (",", "Comma"),
    (";", "Semicolon"),
    ("\t", "Tab"),
    ("|", "Bar"),
    (" ", "Space"),
]
_TYPES = [
    (ColumnType.NUMERIC, "Number"),
    (ColumnType.CATEGORICAL, "Category"),
    (ColumnType.BOOLEAN, "Yes or no"),
    (ColumnType.DATE, "Date"),
    (ColumnType.TEXT, "Free text"),
    (ColumnType.ID, "Identifier"),
    ("ignore", "Leave out"),
]


def text(label: str, placeholder: str = "", help_text: str = "") -> forms.CharField:
    """An optional line of text."""
    widget = forms.TextInput({"placeholder": placeholder} if placeholder else {})
    return forms.CharField(
        label=label, required=False, max_length=NAME_LENGTH, widget=widget, help_text=help_text
    )


def _name(label: str, help_text: str = "") -> forms.CharField:
    """A choice among the file's own names, which only the reader can check."""
    return forms.CharField(
        label=label, required=False, strip=False, widget=forms.Select, help_text=help_text
    )


def _yes_or_no(label: str, yes: str, no: str) -> forms.NullBooleanField:
    choices = [("", DETECT), ("True", yes), ("False", no)]
    return forms.NullBooleanField(label=label, required=False, widget=forms.Select(choices=choices))


class DetailsForm(forms.Form):
    name = text("Name", help_text="As the team will know it.")
    group = text("Group", help_text="Relatives, such as monthly snapshots, share one.")
    source = forms.CharField(label="Source", required=False, help_text="Where it comes from.")
    tags = forms.CharField(required=False, help_text="Separate them with commas.")
    visibility = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=Visibility.TEAM,
        choices=[
            (Visibility.TEAM, "Team: everyone sees it, and its results improve the advice"),
            (Visibility.PRIVATE, "Private: only its owner and admins see it"),
        ],
    )


class EditForm(DetailsForm):
    notes = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="What a teammate should know: how it was sampled, what leaks, what was tried.",
    )
    as_of = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="Its place in its group. If empty, its latest row's date, or else its upload's.",
    )
    stamp = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def about(cls, dataset: Dataset, data: Any) -> "EditForm":
        details = Details.of(dataset)
        shown = {"tags": ", ".join(details.tags), "stamp": details.stamp}
        return cls(data or None, initial=details.columns | shown)

    def sent(self) -> dict[str, Any]:
        """A form from before a field existed must not empty it."""
        return {"stamp": ""} | {k: v for k, v in self.cleaned_data.items() if k in self.data}


class DialectForm(forms.Form):
    """What tables and files of results have in common."""

    # Any text is taken: an API client may have set it, and a correction must not lose it.
    delimiter = forms.CharField(
        required=False, strip=False, widget=forms.Select(choices=_DELIMITERS)
    )
    decimal = choice("Decimal mark", [(".", "Point: 1.5"), (",", "Comma: 1,5")], DETECT)
    encoding = text("Encoding", DETECT)
    sheet = _name("Sheet")

    sheets: Sequence[str] = ()

    def offer_sheets(self, sheets: Sequence[str]) -> None:
        self.sheets = sheets
        self._offer("sheet", [("", DETECT), *((name, name) for name in sheets)])

    def _offer(self, name: str, choices: Choices) -> None:
        offered = dict(choices)
        if current := self[name].value():
            offered.setdefault(current, current)
        widget: Any = self.fields[name].widget
        widget.choices = list(offered.items())

    def stated(self, *leaving_out: str) -> dict[str, Any]:
        """The fields that were filled in and make sense."""
        self.is_valid()
        values = getattr(self, "cleaned_data", {}).items()
        return {k: value for k, value in values if value not in ("", None) and k not in leaving_out}


class CellsForm(DialectForm):
    """How a table's cells are written, whether it is to be learned from or predicted."""

    header = _yes_or_no("First row", "Holds the names", "Holds data")
    day_first = _yes_or_no("Dates", "Day first", "Month first")
    missing = text("Also missing", "-999; n/d", "Separate them with semicolons.")


class PredictionForm(CellsForm):
    sheet = text("Sheet", DETECT)  # the file is not yet there to list them
    keep = text("Also keep", "name; region", "Columns to copy beside the predictions.")

    def options(self) -> ReadOptions:
        stated = self.stated("keep")
        return ReadOptions(missing=_split(stated.pop("missing", "")), **stated)

    def kept(self) -> tuple[str, ...]:
        return _split(self.stated().get("keep", ""))


@dataclass(frozen=True)
class ColumnRow:
    sample: ColumnSample
    control: forms.BoundField


class ReadingForm(CellsForm):
    target = _name("Target", "The column to predict.")
    task = choice("Task", TASK_CHOICES, DETECT)
    positive_class = _name("Positive class", "For ROC AUC and average precision.")
    time_column = _name("Time column", "Folds will follow its order.")
    group_column = _name("Group column", "Its groups stay within one fold.")
    split = choice(
        "Folds",
        [("random", "Always shuffled")],
        DETECT,
        help_text="Dated or repeated rows get folds whose scores hold on new rows.",
    )
    classes_of = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    columns: list[ColumnRow]
    hidden: dict[str, str]  # the choices that wait for their columns

    def waiting(self) -> ReadOptions:
        held = {
            name.removeprefix(_WAITING_PREFIX): value
            for name, value in self.data.items()
            if name.startswith(_WAITING_PREFIX)
        }
        return ReadingForm(held).options()

    def options(self) -> ReadOptions:
        stated = self.stated("classes_of")
        if self.data.get("classes_of") != stated.get("target"):
            stated.pop("positive_class", None)  # it was one of the previous target's
        if "task" in stated:
            stated["task"] = Task(stated["task"])
        missing = _split(stated.pop("missing", ""))
        types = {
            unquote(name.removeprefix(_TYPE_PREFIX)): kind
            for name, kind in self.data.items()
            if name.startswith(_TYPE_PREFIX) and kind
        }
        return ReadOptions(**stated, column_types=types, missing=missing)

    @classmethod
    def showing(cls, preview: Preview) -> "ReadingForm":
        """The form filled in with the preview's options, offering its columns and classes."""
        options, seen = preview.options, preview.inspection
        shown = {"missing": "; ".join(options.missing), "classes_of": options.target}
        form = cls(initial=asdict(options) | shown)
        names = [(column.name, column.name) for column in seen.columns] if seen else []
        classes = [(name, name) for name in seen.classes] if seen else []
        form._offer("delimiter", _DELIMITERS)
        form._offer("target", names if options.target else [("", "Choose…"), *names])
        form._offer("time_column", [("", "None"), *names])
        form._offer("group_column", [("", "None"), *names])
        form._offer("positive_class", [("", DETECT), *(classes if len(classes) == 2 else [])])
        if seen and seen.task and not options.task:
            form._offer("task", [("", f"{seen.task.capitalize()} (detected)"), *TASK_CHOICES])
        form.columns = [form._column(sample, options.column_types) for sample in preview.samples()]
        form.hidden = _hidden_fields(preview.waiting)
        return form

    def _column(self, sample: ColumnSample, types: Mapping[str, str]) -> ColumnRow:
        column = sample.column
        name = _type_field(column.name)
        found = dict(_TYPES).get(column.type, column.type.capitalize())
        blank = DETECT if column.name in types else found
        widget = forms.Select({"aria-label": f"Type of {column.name}"})
        others = [entry for entry in _TYPES if entry[1] != blank]
        self.fields[name] = choice("", others, blank, initial=types.get(column.name), widget=widget)
        return ColumnRow(sample, self[name])


def _split(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, listed.split(";"))))


def _type_field(column: str) -> str:
    return _TYPE_PREFIX + quote(column, safe="")


def _hidden_fields(waiting: ReadOptions) -> dict[str, str]:
    names = ("target", "positive_class", "time_column", "group_column")
    held = {name: getattr(waiting, name) for name in names} | {"classes_of": waiting.target}
    held |= {_type_field(column): kind for column, kind in waiting.column_types.items()}
    return {_WAITING_PREFIX + name: value for name, value in held.items() if value}
