"""A table as the reader understood it: the start of table → profile → model → recommendation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.layout import READER_VERSION, Layout
from ranking.vocabulary.tasks import Task

__all__ = ["Column", "ColumnType", "Layout", "ReadOptions", "Table"]


class ColumnType(StrEnum):
    NUMERIC = "numeric"
    BOOLEAN = "boolean"
    CATEGORICAL = "categorical"
    DATE = "date"
    TEXT = "text"
    ID = "id"
    CONSTANT = "constant"


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. `None` leaves the matter to the reader."""

    target: str | None = None
    task: Task | None = None
    column_types: Mapping[str, str] = field(default_factory=dict)  # a ColumnType, or "ignore"
    positive_class: str | None = None
    time_column: str | None = None
    group_column: str | None = None
    split: str | None = None  # "random" overrules the choice of a harder one
    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # further spellings of a missing value, such as "-999"

    # No user names these two, and they are not stored among a dataset's options.
    metric_task: Task | None = None  # it settles a task that the reader would have to guess
    reader_version: int | None = None  # that of a stored dataset

    @property
    def version(self) -> int:
        return self.reader_version or READER_VERSION


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    missing: int
    ignored: bool = False
    reason: str = ""  # why it is set aside


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that have a target, or a seeded sample of them, in the file's order."""

    features: pd.DataFrame  # the typed frame: see `Layout.parse`
    target: np.ndarray  # int64 indices into `classes`, or float64
    task: Task
    layout: Layout
    rows: int  # rows with a target in the whole file
    positions: np.ndarray  # each kept row's position among the file's rows, from 0
    classes: tuple[str, ...] = ()  # of two classes, the positive one is last
    labels: tuple[Any, ...] = ()  # the classes as the frame has them, or as pandas reads them
    times: np.ndarray | None = None  # float64 values of the time column
    groups: np.ndarray | None = None  # int64 codes of the group column
    columns: tuple[Column, ...] = ()  # every column of the file, the target too
    warnings: tuple[str, ...] = ()
    content_hash: str = ""  # equal for the same cells and target, in any format
    schema_hash: str = ""  # equal for the same column names and target
