"""A dataset's table: its file read the way its owner asked, and what the reader found."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from django.core.files import File

from autogrd_kb.datasets.files import local_copy, stored_copy
from autogrd_kb.datasets.models import Dataset
from ranking.runner.run import EVERY_ROW
from ranking.runner.split_choice import with_split
from ranking.tables import Layout, ReadOptions, Table, read_table
from ranking.tables.split import SplitRule
from ranking.vocabulary.tasks import Task


def options_to_json(options: ReadOptions) -> dict[str, Any]:
    fields = {**asdict(options), "missing": list(options.missing), "reader_version": None}
    return {name: value for name, value in fields.items() if value not in (None, {}, [])}


def options_from_json(stored: Mapping[str, Any]) -> ReadOptions:
    task = Task(stored["task"]) if stored.get("task") else None
    return ReadOptions(**{**stored, "task": task, "missing": tuple(stored.get("missing", ()))})


def options_of(dataset: Dataset) -> ReadOptions:
    """With the version of the reader that first read it: release 1.1 recorded none."""
    version = dataset.layout.get("reader_version", 1) if dataset.layout else None
    return replace(options_from_json(dataset.options), reader_version=version)


def layout_of(dataset: Dataset) -> Layout | None:
    return Layout.from_json(dataset.layout) if dataset.layout else None


def split_of(dataset: Dataset) -> SplitRule:
    """As it was chosen when the dataset was added. Release 1.1 always shuffled."""
    return SplitRule(*dataset.layout.get("split") or ())


def read_file(file: File, name: str, options: ReadOptions) -> Table:
    with local_copy(file) as path:
        return read_table(path, options, name=name)


def read_dataset(
    dataset: Dataset, options: ReadOptions | None = None, max_rows: int | None = None
) -> Table:
    """The stored table, or what it would be with other `options`."""
    with stored_copy(dataset) as path:
        read = partial(read_table, path, name=dataset.file_name, max_rows=max_rows)
        if options:
            return read(options)
        table = read(options_of(dataset))
        if dataset.task and table.task != dataset.task:
            # The reader has guessed otherwise this time, but results may rest on the first guess.
            return read(replace(options_of(dataset), task=Task(dataset.task)))
        return table


def read_whole(dataset: Dataset) -> Table:
    """As it is cross-validated: with every row, and its split."""
    return with_split(read_dataset(dataset, max_rows=EVERY_ROW), split_of(dataset))


def note_options(dataset: Dataset, options: ReadOptions) -> None:
    """Start a reading: until it is done, only what the user said is known."""
    dataset.options = options_to_json(options)
    dataset.target, dataset.task = options.target or "", options.task or ""
    if options.reader_version is None:
        dataset.layout = {}


def note_table(dataset: Dataset, table: Table) -> None:
    dataset.task, dataset.target = table.task.value, table.layout.target
    dataset.rows, dataset.features = table.rows, table.features.shape[1]
    dataset.classes = len(table.classes)
    dataset.columns = [asdict(column) for column in table.columns]
    dataset.layout = replace(table.layout, summaries={}).to_json()  # only a model needs those
    dataset.warnings = list(table.warnings)
    dataset.content_hash, dataset.schema_hash = table.content_hash, table.schema_hash
