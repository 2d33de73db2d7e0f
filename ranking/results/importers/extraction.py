"""Turn each row into results, problems that name its line, or a reason for skipping it."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from ranking.results.importers import cells
from ranking.results.importers.file import FORMERLY, GLOBAL_RUN
from ranking.results.importers.layout import ParsedRun, ResultsFormat, ScoreColumn, Skip
from ranking.results.importers.sheet import SheetRow
from ranking.results.importers.values import ValueParser
from ranking.results.problems import FieldError, Problem
from ranking.results.result import Result, Status, canonical_params
from ranking.results.scikit_learn import SEED, essential, seed_of
from ranking.results.scores import ScoreDefinition
from ranking.tables.columns.names import folded
from ranking.vocabulary.algorithms import recognise, split_call
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for
from ranking.vocabulary.tasks import Task

NO_SCORE = "with no score"
_LINK = re.compile(r"https?://[!-~]{1,490}")
_NOTE_LENGTH = 1_000
_COLUMNS_NAMED = 10  # with more columns of scores than this, their gaps are counted together
_ROUNDING = 0.01


@dataclass(frozen=True, slots=True)
class ExtractedResult:
    result: Result  # with no value and the status OK, it is a fold that was left blank
    fold: str = ""  # "": a whole run
    repeat: str = ""


class Extractor:
    def __init__(self, layout: ResultsFormat) -> None:
        self.found: list[ExtractedResult] = []
        self.problems: dict[Problem, None] = {}
        self.skipped: dict[str, list[int]] = defaultdict(list)  # lines, by the reason
        self.sources: dict[str, set[str]] = defaultdict(set)  # columns, by the metric
        self._layout, self._options, self._values = layout, layout.options, ValueParser(layout)
        self._decimal = self._values.decimal
        self._datasets = set(layout.sheet.column(layout.columns.get("dataset", ""))) - {""}

    def add(self, row: SheetRow) -> None:
        try:
            run = self._layout.run(row)
        except Skip as reason:
            self.skipped[str(reason)].append(row.line)
            return
        done: set[object] = set()
        gaps: dict[object, str] = {}
        for column in self._layout.scores:
            fields = {**run.fields, **column.fields}
            name = fields.get("metric") or self._options.metric or ""
            score = column.score or self._layout.row_score(name)
            subject = score and score.metric.name, *column.fields.values()
            if subject in done:
                continue
            try:
                found = self._extract(run, fields, column, score, others=bool(done))
            except FieldError as error:
                self.problems[Problem(row.line, error.field, str(error))] = None
                done.add(subject)
                continue
            if found is not None:
                self.found.append(found)
                done.add(subject)
            elif score:
                gaps.setdefault(subject, column.name)
        blank = [name for subject, name in gaps.items() if subject not in done]
        if not done:
            self.skipped[NO_SCORE].append(row.line)
        elif blank and len(self._layout.scores) > _COLUMNS_NAMED:
            self.skipped[f"{NO_SCORE} in some columns, but read their others"].append(row.line)
        else:
            for name in blank:
                self.skipped[f"{NO_SCORE} in {name!r}, but read their others"].append(row.line)

    def _extract(
        self,
        run: ParsedRun,
        fields: dict[str, str],
        column: ScoreColumn,
        score: ScoreDefinition | None,
        others: bool,
    ) -> ExtractedResult | None:
        """None for what was not run. `others` says that the row has given a result already."""
        if question := run.questions.get(column.name):
            raise FieldError("value", question)
        cell, fold = run.row[column.name], fields.get("fold", "")
        status = _status(fields.get("status", ""), cell)
        is_blank = status == Status.OK and (cells.is_blank(cell) or cells.why_not_run(cell))
        if is_blank and self._layout.blank_fails:
            status, is_blank = Status.FAILED, False
        if is_blank and not (fold and self._layout.blank_fold_fails):
            return None
        if score is None:
            if others:
                reason = (
                    f"with a score of no known metric in {column.name!r}, but read their others"
                )
                if status == Status.OK:
                    self.skipped[reason].append(run.row.line)
                return None
            name = self._required(fields, "metric")
            raise FieldError(
                "metric", f"{name[:60]!r} is not a known metric. Correct it, or register it first."
            )
        value = None
        if status == Status.OK and not is_blank:
            value = self._value(cell, score, column.name)
            # An AUC of 0 is a perfect classifier upside down, or else a tool's word for "none".
            if not fold and (value is None or (value == 0 and score.metric.name == "roc_auc")):
                return None
            if value is not None and math.isnan(value):
                value, status = None, Status.FAILED
            self.sources[score.metric.name].add(column.name)

        algorithm, family, call = self._algorithm(fields, score.metric.task)
        seeds = [str(value) for name, value in sorted(run.params.items()) if SEED.search(name)]
        params = essential(
            cells.with_decimal_commas(run.params) if self._decimal == "," else run.params
        )
        note, url = fields.get("note", ""), fields.get("url", "")
        result = Result(
            self._dataset(fields),
            algorithm,
            score.metric.name,
            value,
            status,
            protocol=fields.get("protocol") or self._options.protocol or "",
            params=canonical_params(params or ({"options": call} if call else None)),
            fit_seconds=cells.read_seconds(fields.get("fit_seconds", ""), self._decimal),
            rows=run.rows,
            folds=() if value is None else self._folds(run, column, score, value),
            family=family,
            key=self._key(fields, seeds),
            url=url if _LINK.fullmatch(url) else "",
            tags=tuple(filter(None, re.split(r"\s*[,;]\s*", fields.get("tags", "")))),
            note="" if cells.is_blank(note) else note[:_NOTE_LENGTH],
            seed=seed_of(run.params),
            raw_columns=run.raw_columns,
            row=run.row.line,
        )
        return ExtractedResult(result, fold, " ".join([fields.get("repeat", ""), *seeds]))

    def _value(self, cell: str, score: ScoreDefinition, column: str) -> float | None:
        try:
            return self._values.read(cell, score, column)
        except InputError as error:
            where = f"{column}: " if len(self._layout.scores) > 1 else ""
            raise FieldError("value", f"{where}{error}") from None

    def _folds(
        self, run: ParsedRun, column: ScoreColumn, score: ScoreDefinition, value: float
    ) -> tuple[float, ...]:
        """Those that stand beside their mean. They are a side matter, so odd ones are left out."""
        texts = [run.row[name] for name in column.folds]
        listed = run.folds.get(column.name) or run.fields.get("folds", "")
        if not texts and listed.startswith(("[", "(")):
            texts = re.split(r"[,\s]+", listed.strip("[]() "))
        try:
            read = [self._values.read(text, score, column.name) for text in texts]
        except InputError:
            return ()
        folds = tuple(fold for fold in read if fold is not None)
        agrees = len(folds) > 1 and math.isclose(fmean(folds), value, rel_tol=_ROUNDING)
        return folds if agrees else ()

    def _algorithm(self, fields: Mapping[str, str], task: Task) -> tuple[str, str | None, str]:
        """Its name, its family, and its arguments if it is written as a call."""
        name, family = self._layout.algorithm(
            " ".join(self._required(fields, "algorithm").split()), task
        )
        known = recognise(name, task)
        family = fields.get("family") or (known.family if known else family or self._options.family)
        try:
            family = family_for(task, family[:60]).name if family else None
        except InputError as error:
            raise FieldError("family", str(error)) from None
        return (known.name, family, split_call(name)[1]) if known else (name, family, "")

    def _dataset(self, fields: Mapping[str, str]) -> str:
        # Cells that were merged are blank once saved as CSV, and belong to the name above them.
        if not fields.get("dataset") and len(self._datasets) > 1:
            raise FieldError("dataset", "The dataset is blank, among several. Fill it in.")
        if not fields.get("dataset") and self._datasets and self._options.dataset:
            return min(self._datasets)
        name, asked = self._required(fields, "dataset"), self._options.dataset
        return asked if asked and (name == asked or folded(name) == folded(asked)) else name

    def _key(self, fields: Mapping[str, str], seeds: list[str]) -> str:
        is_global = self._layout.has_global_ids and fields.get("key")
        labels = [fields.get("key", ""), *([] if is_global else [fields.get("repeat", ""), *seeds])]
        if not is_global:
            return _digest(labels) if any(labels) else ""
        ids = filter(None, (fields["key"], fields.get("former_key")))
        return FORMERLY.join(GLOBAL_RUN + _digest([each]) for each in ids)

    def _required(self, fields: Mapping[str, str], field: str) -> str:
        if not (text := fields.get(field) or getattr(self._options, field)):
            raise FieldError(field, f"The {field} is blank. Fill it in, or give `{field}`.")
        return text


def _digest(labels: list[str]) -> str:
    return hashlib.sha256("\n".join(labels).encode(errors="replace")).hexdigest()[:24]


def _status(stated: str, cell: str) -> Status:
    status = Status.OK if cells.is_blank(stated) else cells.find_status(stated)
    if status is None:
        raise FieldError(
            "status", f"{stated[:60]!r} is not a status. Use one of: {', '.join(Status)}."
        )
    return status if status != Status.OK else cells.find_status(cell) or Status.OK
