"""What a sheet's columns mean. A tool's module overrides what that tool does differently."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ranking.results.importers import cells
from ranking.results.importers.file import ImportOptions
from ranking.results.importers.parts import choose_scores, unwanted_rows
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.results.scores import ScoreDefinition, find_score
from ranking.tables.columns.names import find_column
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import Metric, with_common
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

# Each field's usual column names, the likeliest first.
USUAL = {
    "dataset": "dataset dataset_name data_set data_name openml_data_id data_id dataset_id "
    "instance_id data table problem openml_task_id task_id",
    "algorithm": "algorithm algorithm_name algo flow_name model model_name model_type estimator "
    "estimator_name estimator_class classifier regressor learner method framework",
    "family": "family algorithm_family",
    "metric": "metric metric_name measure function scoring scorer eval_metric",
    "value": "value test_score mean_test_score val_score valid_score validation_score cv_score "
    "score result metric_value mean_score",
    "status": "status runstatus run_status state",
    "params": "params parameters hyperparameters setup_id config",
    "fold": "fold fold_id fold_nr fold_number cv_fold split",
    "folds": "folds fold_scores",
    "repeat": "repetition repeat run seed",
    "fit_seconds": "fit_seconds mean_fit_time fit_time training_time train_time",
    "protocol": "protocol",
    "key": "key run_id",
    "url": "url run_url link",
    "tags": "tags",
    "note": "note notes comment",
}
FIELDS = tuple(USUAL)
_PARAMETER = re.compile(r"(?i)params?[._ ](?=\w)")


class Skip(Exception):
    """A row is no result. The message completes "Skipped 3 rows"."""


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    score: ScoreDefinition | None = None  # None: the row or an option names the metric
    fields: Mapping[str, str] = field(default_factory=dict)  # that its name gives
    folds: tuple[str, ...] = ()  # the columns that it is the mean of


@dataclass
class ParsedRun:
    """A row, as its tool means it."""

    row: SheetRow
    fields: dict[str, str]
    params: dict[str, Any]
    rows: int | None = None  # if it was scored on a sample
    raw_columns: bool = False  # as in a `Result`
    # By a score's column: its folds as a list, or what must be answered before it can be read.
    folds: Mapping[str, str] = field(default_factory=dict)
    questions: Mapping[str, str] = field(default_factory=dict)


class ResultsFormat:
    title = ""
    usual: Mapping[str, str] = USUAL
    own_protocol = "one for the whole file"  # where none is named
    maximises = False  # it holds a loss negated
    names_scorers = False  # its names of metrics are scikit-learn's, so the common ones are safe
    has_global_ids = False  # a run has the same `key` in every export
    blank_fails = False  # it leaves a score blank only if the run failed
    blank_fold_fails = True
    names_unread = False  # any column that is not read may be a score
    exact_percent = False  # no spreadsheet has been at its percentages

    def __init__(self, sheet: Sheet, options: ImportOptions, metrics: Sequence[Metric]) -> None:
        self.sheet, self.options = sheet, options
        self.registered, self.metrics = metrics, with_common(metrics)
        self.warnings: list[str] = []
        self._row_scores: dict[str, ScoreDefinition | None] = {}

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        raise NotImplementedError

    @cached_property
    def columns(self) -> dict[str, str]:
        """By field."""
        columns = {}
        for name, given in self.options.columns.items():
            if name not in FIELDS:
                raise InputError(f"{name!r} is not a field. Use one of: {', '.join(FIELDS)}.")
            columns[name] = find_column(given, self.sheet.names, f"{name} column")
        taken = {*columns.values(), *self._unwanted[0], *self.marked}
        for name, keys in self.usual.items():
            free = (found for found in map(self.find, keys.split()) if found not in {"", *taken})
            if name not in columns and (column := next(free, "")):
                columns[name] = column
                taken.add(column)
        return {k: n for k, n in columns.items() if k == "value" or n in self.sheet.filled}

    @property
    def others(self) -> list[str]:
        """The columns that hold no field."""
        taken = {*self.columns.values(), *self._unwanted[0], *self.marked}
        return [name for name in self.sheet.names if name not in taken]

    @cached_property
    def marked(self) -> dict[str, str]:
        """The columns that the user marked as parameters, each with the parameter's name."""
        names = (
            find_column(n, self.sheet.names, "parameter column") for n in self.options.parameters
        )
        return {name: _PARAMETER.sub("", name, count=1) for name in names}

    def find(self, key: str) -> str:
        return self.sheet.keys.get(key, "")

    @cached_property
    def scores(self) -> list[ScoreColumn]:
        """Of two that give one metric, a row's first that is filled counts."""
        if "value" in self.options.columns:
            column = self.columns["value"]
            named = None if "metric" in self.columns else find_score(column, self.metrics)
            return [ScoreColumn(column, None if self.options.metric else named)]
        if scores := self.find_scores():
            return scores
        raise InputError(
            f"No column of these {self.title} names a known metric, other than for training rows. "
            "Register yours, or give `metric` and name the value's column in `columns`. "
            f"There are: {listed(self.others, 20)}."
        )

    def find_scores(self) -> list[ScoreColumn]:
        value = self.columns.get("value")
        if value and "metric" in self.columns:
            return [ScoreColumn(value)]
        named = self.metric_columns(self.others)
        if value and named:
            self.warnings.append(f"Left out {value!r}, which does not name its metric.")
        return named or ([ScoreColumn(value)] if value else [])

    def metric_columns(self, names: Iterable[str], fallbacks: bool = False) -> list[ScoreColumn]:
        """Those that are named after a metric, less training scores and second bests."""
        names = [name for name in names if not _PARAMETER.match(name)]
        found = {name: score for name in names if (score := self.score_named(name))}
        # "F1" is averaged in one of several ways, so a sheet's column is not taken for a scorer's.
        asked = find_score(self.options.metric or "", self.metrics)
        wanted = {metric.name for metric in self.registered} | {asked and asked.metric.name}
        if not self.names_scorers and (
            rest := [n for n in found if found[n].metric.name not in wanted]
        ):
            self.warnings.append(f"Left out {listed(rest, 10)}: give one as `metric` to import it.")
            found = {name: score for name, score in found.items() if name not in rest}
        kept, warnings = choose_scores(found, names, self.together, fallbacks)
        self.warnings += warnings
        return [ScoreColumn(name, found[name]) for name in kept]

    def score_named(self, name: str) -> ScoreDefinition | None:
        return find_score(name, self.metrics)

    def row_score(self, name: str) -> ScoreDefinition | None:
        """The metric that a cell or an option names."""
        if name not in self._row_scores:
            self._row_scores[name] = find_score(name, self.metrics)
        return self._row_scores[name]

    def together(self, first: str, second: str) -> bool:
        """Whether a run has a score in both of these columns."""
        return any(first in row and second in row for row in self.sheet.rows)

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The columns that hold one, with its name."""
        return {n: _PARAMETER.sub("", n, count=1) for n in self.others if _PARAMETER.match(n)}

    def run(self, row: SheetRow) -> ParsedRun:
        """Raises `Skip` for a row that is no result."""
        run = self.read(row)
        fields = run.fields
        if reason := cells.why_not_run(fields.get("status", "")) or self._unwanted[1].get(row.line):
            raise Skip(reason)
        if self._summarises(row, fields):
            raise Skip("summarising others")
        if fields.get("metric") in self._unwanted_metrics:
            raise Skip(f"of {fields['metric']!r}, which is not the most telling score")
        if any(row[column] in odd for column, odd in self._odd_labels.items()):
            raise Skip("not numbered like the others")
        return run

    def read(self, row: SheetRow) -> ParsedRun:
        fields = {name: row[column] for name, column in self.columns.items()}
        params = {
            name: cells.read_literal(row[column])
            for column, name in (self.parameters | self.marked).items()
            if column in row
        }
        if fields.get("params"):
            whole = cells.read_params(fields["params"])
            params = params if params and "options" in whole else params | whole
        return ParsedRun(row, fields, params)

    def algorithm(self, name: str, task: Task) -> tuple[str, str | None]:
        """The usual name for what this tool calls so, and a family if that name is not known."""
        return name, None

    def _summarises(self, row: SheetRow, fields: Mapping[str, str]) -> bool:
        """A dataset that was asked for, or an algorithm with a family, may be called anything."""
        labels = [*map(fields.get, ("fold", "repeat")), *map(row.get, self.sheet.unnamed)]
        labels += [] if fields.get("family") else [fields.get("algorithm")]
        labels += [] if fields.get("dataset") == self.options.dataset else [fields.get("dataset")]
        return any(map(cells.is_summary, filter(None, labels)))

    @cached_property
    def _unwanted(self) -> tuple[list[str], dict[int, str]]:
        texts = " ".join(USUAL[name] for name in ("protocol", "tags", "note")).split()
        given = {*map(self.find, texts), *self.options.columns.values(), *self.sheet.unnamed}
        given |= self.marked.keys()
        names = [n for n in self.sheet.names if n not in given and not _PARAMETER.match(n)]
        return ([], {}) if self.has_global_ids else unwanted_rows(self.sheet, names)

    @cached_property
    def _unwanted_metrics(self) -> set[str]:
        """As among columns, so among the names in a column of metrics."""
        names = sorted(set(self.sheet.column(self.columns.get("metric", ""))))
        found = {name: score for name in names if (score := self.row_score(name))}
        kept = choose_scores(found, names, lambda *_: True)[0]
        wanted = {(found[name].metric, found[name].part) for name in kept}
        return {name for name, score in found.items() if (score.metric, score.part) not in wanted}

    @cached_property
    def _odd_labels(self) -> dict[str, set[str]]:
        """Among numbered folds or runs, any other label is a summary, in whatever language."""
        odd = {}
        for name in self.columns.keys() & {"fold", "repeat"}:
            labels = set(self.sheet.column(self.columns[name])) - {""}
            shapes = Counter(_shape(label) for label in labels if not cells.is_summary(label))
            numbered = {shape for shape, count in shapes.items() if "#" in shape and count > 1}
            if numbered if name == "fold" else numbered == {"#"}:  # runs may also have names
                odd[self.columns[name]] = {text for text in labels if _shape(text) not in numbered}
        return odd


def names_algorithms(names: Iterable[str]) -> bool:
    distinct = set(names)
    known = sum(any(recognise(name, task) for task in Task) for name in distinct)
    return known > 0 and known >= len(distinct) / 3


def _shape(label: str) -> str:
    return re.sub(r"[\s_.-]+", "", re.sub(r"\d+(\.0)?", "#", label.lower()))
