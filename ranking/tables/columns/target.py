"""The target: its task, its classes, and the reasons to refuse it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ranking.tables.cells.arrow import FULL_WIDTH, matches, present, read_cells
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsNumber, AsSeconds
from ranking.tables.cells.spelling import NARROW, AsLevel, Spelling, text_of
from ranking.tables.columns.names import folded
from ranking.tables.layout import READER_VERSION
from ranking.tables.scan.survey import Survey
from ranking.tables.table import ColumnType, ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import counted, listed

FEWEST_ROWS = 10
_FEW_LEVELS = 20  # whole numbers with no more levels are guessed to be classes
_DOUBTFUL_LEVELS = 100  # and up to here, guessing a quantity is worth a word
_UNKNOWN = ("NA", "na", "None", "missing")
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,14})(\.0+)?")  # short enough for float64 to tell apart


@dataclass(frozen=True)
class Target:
    name: str
    task: Task
    spelling: Spelling
    notes: tuple[str, ...]
    classes: tuple[str, ...] = ()
    keys: tuple[str | float, ...] = ()  # each class's text or value
    cells: tuple[Any, ...] = ()  # each class's commonest cell
    reader_version: int = READER_VERSION

    def encode(self, cells: pa.Array) -> np.ndarray:
        """Values or class indices as float64, with NaN for a row that has no target."""
        values = _read(cells, self.spelling, self.reader_version)
        if self.task == Task.REGRESSION:
            return values + 0.0
        places = pd.Index(self.keys).get_indexer(values)
        return np.where(places < 0, np.nan, places)

    def labels(self, untyped: bool) -> tuple[Any, ...]:
        """The classes as the user holds them. pandas gives a type to those of an `untyped` file."""
        if untyped and isinstance(self.spelling, AsNumber):
            numbers = np.array(self.keys)
            pointed = any(isinstance(cell, str) and "." in cell for cell in self.cells)
            as_floats = (numbers % 1).any() or (pointed and self.reader_version > 1)
            return tuple((numbers if as_floats else numbers.astype(int)).tolist())
        if untyped and getattr(self.spelling, "boolean", False):
            return tuple(map(bool, self.keys))
        return self.cells

    def written_labels(self, untyped: bool) -> tuple[tuple[str, str], ...]:
        pairs = zip(self.labels(untyped), self.cells, strict=True)
        texts = ((str(label), cell) for label, cell in pairs if isinstance(cell, str))
        return tuple((label, cell.strip()) for label, cell in texts if label != cell)


def understand_target(
    name: str,
    found: Survey,
    spelling: Spelling,
    stated: ColumnType | None,
    options: ReadOptions,
    limits: Limits,
) -> Target:
    """`stated` is the column's type according to the user or the file."""
    task, positive, version = options.task, options.positive_class, options.version
    if isinstance(spelling, AsDate):
        raise InputError(
            f"The target {name!r} holds dates. Choose another column, or turn it into a number "
            "such as days elapsed."
        )
    tally = pd.DataFrame(
        {
            "key": np.asarray(_read(found.target_cells, spelling, version)),
            "text": present(found.target_cells, spelling).to_pandas(),
            "cell": pd.Series(found.target_cells.to_pylist(), dtype=object),
            "rows": found.target_counts,
        }
    ).sort_values("rows", ascending=False, kind="stable")
    levels = tally.groupby("key").agg({"text": "first", "cell": "first", "rows": "sum"})
    numeric = isinstance(spelling, AsNumber)
    is_written = found.target_cells.type in (pa.string(), pa.int64())
    labels = _labels_as_written(tally) if numeric and is_written and version > 1 else None

    notes: tuple[str, ...] = ()
    if task is None and len(levels):
        task, notes = _guess_task(name, levels, labels, numeric, stated, options.metric_task)
    _check_variety(
        name, levels if labels is None or task == Task.REGRESSION else labels, found.rows
    )
    if task == Task.REGRESSION:
        if isinstance(spelling, AsLevel):
            words = levels.text[pd.to_numeric(levels.text, errors="coerce").isna()]
            raise InputError(
                f"Regression needs numbers, and the target {name!r} holds "
                f"{listed(words if len(words) else levels.text, 3)}. Use the task "
                "'classification', or correct those cells."
            )
        if positive is not None:
            raise InputError("Regression has no positive class. Leave it out, or change the task.")
        return Target(name, task, spelling, notes, reader_version=version)

    _check_classes(name, levels, numeric, limits)
    if labels is not None:
        levels = labels
    else:
        notes += _merge_notes(tally)
        if numeric:
            levels["text"] = [text_of(key) for key in levels.index]
    if _positive_place(name, levels, spelling, positive) == 0:
        levels = levels[::-1]
    classes, keys, cells = (tuple(part) for part in (levels.text, levels.index, levels.cell))
    if labels is not None:
        gaps = tally.text[tally.key.isna()].dropna()
        gaps = [*gaps, *(str(cell).strip() for cell in tally.cell[tally.text.isna()])]
        spelling, keys = AsLevel(missing=tuple(dict.fromkeys([*spelling.missing, *gaps]))), classes
    notes += _class_notes(levels)
    return Target(name, Task.CLASSIFICATION, spelling, notes, classes, keys, cells, version)


def _read(cells: pa.Array, spelling: Spelling, reader_version: int) -> Any:
    values = read_cells(cells, spelling)
    if (
        reader_version == 1
        and type(spelling) in (AsNumber, AsSeconds)
        and cells.type == pa.string()
    ):
        return np.where(matches(cells, FULL_WIDTH), np.nan, values)
    return values


def _labels_as_written(tally: pd.DataFrame) -> pd.DataFrame | None:
    """A class for each text, if numbers would merge or respell them: 1.1 and 1.10, 007, or +1.

    None if they are plain numbers. 1 and 1.0 are then one class, as pandas writes either.
    """
    known = tally[tally.key.notna()]
    texts = {text.translate(NARROW): key for text, key in zip(known.text, known.key, strict=True)}
    pointed = [key for text, key in texts.items() if "." in text]
    if all(map(_WHOLE.fullmatch, texts)):
        plain = len(set(pointed)) == len(pointed)
    else:
        plain = len(set(texts.values())) == len(texts) and all(
            text == repr(key) or _WHOLE.fullmatch(text) for text, key in texts.items()
        )
    if plain:
        return None
    return known.groupby(["key", "text"]).agg({"cell": "first", "rows": "sum"}).reset_index("text")


def _merge_notes(tally: pd.DataFrame) -> tuple[str, ...]:
    spellings = tally.dropna(subset="key").drop_duplicates("text").groupby("key").text.agg(list)
    return tuple(
        f"The labels {listed(texts)} are one value, and were read as one class."
        for texts in spellings[spellings.map(len) > 1].head(3)
    )


def _check_variety(name: str, levels: pd.DataFrame, rows: int) -> None:
    labelled = int(levels.rows.sum())
    if not labelled:
        raise InputError(f"The target {name!r} is empty in every row. Choose another column.")
    if labelled < FEWEST_ROWS:
        having = "" if labelled == rows else " with a target"
        raise InputError(
            f"The table has too few rows: {counted(labelled, 'row')}{having}. "
            f"Give at least {FEWEST_ROWS}."
        )
    if len(levels) == 1:
        raise InputError(
            f"The target {name!r} has a single class or value, {listed(levels.text)}, so there is "
            "nothing to predict. Choose another column, or add rows with other values."
        )


def _guess_task(
    name: str,
    levels: pd.DataFrame,
    labels: pd.DataFrame | None,
    numeric: bool,
    stated: ColumnType | None,
    metric_task: Task | None,
) -> tuple[Task, tuple[str, ...]]:
    if not numeric or stated in (ColumnType.CATEGORICAL, ColumnType.BOOLEAN):
        return Task.CLASSIFICATION, ()
    if stated == ColumnType.NUMERIC:
        return Task.REGRESSION, ()
    if metric_task and (metric_task == Task.REGRESSION or not _is_continuous(levels)):
        return metric_task, ()
    few = min(_FEW_LEVELS, levels.rows.sum() / 3)
    if labels is not None and len(levels) < len(labels) <= few:  # versions or sections
        levels, task, other = labels, Task.CLASSIFICATION, Task.REGRESSION
    elif len(levels) == 2:
        task, other = Task.CLASSIFICATION, Task.REGRESSION
        if set(levels.index) <= {-1, 0, 1}:
            return task, ()
    elif not _whole(levels) or len(levels) > _DOUBTFUL_LEVELS:
        return Task.REGRESSION, ()
    elif len(levels) <= few:
        task, other = Task.CLASSIFICATION, Task.REGRESSION
    else:
        task, other = Task.REGRESSION, Task.CLASSIFICATION
    return task, (
        f"The target {name!r} has {len(levels)} different {'whole ' * _whole(levels)}numbers, so "
        f"the task was guessed to be {task}. Set the task to '{other}' if that is wrong.",
    )


def _whole(levels: pd.DataFrame) -> bool:
    return all(value.is_integer() for value in levels.index.tolist())


def _is_scattered(levels: pd.DataFrame) -> bool:
    count, rows = len(levels), levels.rows.sum()
    return count > rows / 2 and (count > _FEW_LEVELS or count == rows)


def _is_continuous(levels: pd.DataFrame) -> bool:
    count, rows = len(levels), levels.rows.sum()
    many = count > rows / 2 or count > _DOUBTFUL_LEVELS or count > max(_FEW_LEVELS, rows / 10)
    return _is_scattered(levels) or (many and not _whole(levels))


def _check_classes(name: str, levels: pd.DataFrame, numeric: bool, limits: Limits) -> None:
    count, rows = len(levels), levels.rows.sum()
    if numeric and _is_continuous(levels):
        raise InputError(
            f"The target {name!r} is continuous: its numbers are too varied to be classes. "
            "Use the task 'regression', or group the values into classes first."
        )
    limits.check_classes(count)
    if _is_scattered(levels):
        raise InputError(
            f"The target {name!r} has {count:,} different values in {rows:,} rows, like an id or "
            "free text. Choose another column, or merge its values into fewer classes."
        )


def _class_notes(levels: pd.DataFrame) -> tuple[str, ...]:
    notes, classes = [], levels.text
    if len(lone := classes[levels.rows == 1]):
        notes.append(f"Some classes have a single row, and cannot be learned: {listed(lone)}.")
    if len(doubtful := classes[classes.isin(_UNKNOWN)]):
        notes.append(
            f"{listed(doubtful)} in the target was kept as a class. If it means that the target "
            "is unknown, name it in `missing`."
        )
    keys = classes.map(folded)
    if (alike := keys.duplicated(keep=False)).any() and keys.str.len().max() > 1:
        notes.append(
            "These classes differ only in letter case or spaces, and were kept apart: "
            f"{listed(classes[alike])}."
        )
    return tuple(notes)


def _positive_place(name: str, levels: pd.DataFrame, how: Spelling, wanted: object) -> int | None:
    """Of two classes: the one named, else yes or 1, else the rarer."""
    keys, counts = levels.index.tolist(), levels.rows.tolist()
    if len(keys) != 2:
        if wanted is None:
            return None
        raise InputError(
            f"A positive class needs a target with two classes, and {name!r} has {len(keys)}. "
            "Leave it out."
        )
    if wanted is None:
        return 1 if keys in ([0, 1], [-1, 1]) else int(counts[1] <= counts[0])
    texts = [folded(text) for text in levels.text]
    ways: list[tuple[list[Any], Any]] = [
        (list(levels.text), wanted),
        (keys, how.value(wanted)),
        (texts, folded(str(wanted))),
    ]
    for known, given in ways:
        if given in known:
            return known.index(given)
    raise InputError(
        f"The positive class {wanted!r} is not in the target. Use one of {listed(levels.text)}."
    )
