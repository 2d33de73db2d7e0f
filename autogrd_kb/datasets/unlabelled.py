"""A snapshot whose outcomes are not known yet: it has its group's columns, and no target values."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from autogrd_kb.datasets.models import Dataset, DatasetStatus
from autogrd_kb.datasets.tables import options_of
from ranking.tables import Column, Layout, Table, read_new_rows
from ranking.tables.cells.spelling import AsLevel
from ranking.tables.new_rows.sources import open_source
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task

UNLABELLED = (
    "It has no values of the target, so nothing learns from it. The group's model in use predicts "
    "its rows and checks their drift."
)


def read_unlabelled(dataset: Dataset, path: Path) -> Table | None:
    """Its date columns, read as a labelled relative's are. None if it is no such snapshot."""
    members = Dataset.objects.seen_with(dataset).in_group(dataset.group).exclude(pk=dataset.pk)
    read = members.exclude(layout={}).exclude(status=DatasetStatus.FAILED) if dataset.group else []
    labelled = (each for each in read if each.has_target(dataset.target))
    if relative := next(labelled, None):
        with suppress(InputError):
            return _read_like(relative, dataset, path)
    return None


def note_unlabelled(dataset: Dataset, table: Table, found: date) -> None:
    dataset.status, dataset.error, dataset.warnings = DatasetStatus.UNLABELLED, "", [UNLABELLED]
    dataset.task, dataset.rows, dataset.date_found = table.task.value, table.rows, found
    dataset.save()


def _read_like(relative: Dataset, dataset: Dataset, path: Path) -> Table | None:
    layout, options = Layout.from_json(relative.layout), options_of(dataset)
    with open_source(path, layout, {}, options, Limits.from_environment()) as source:
        present = set(source.found)
    features = {name: how for name, how in layout.features.items() if name in present}
    if 2 * len(features) < len(layout.features):
        return None
    layout = replace(layout, features=features, target_spelling=AsLevel())
    has_target, dates = layout.target in present, []
    for piece in read_new_rows(path, layout, options, with_target=has_target, warn=str):
        if has_target and pd.notna(piece.target).any():
            return None
        dates.append(piece.features[list(layout.dates)])
    if not (rows := sum(map(len, dates))):
        return None
    columns = tuple(Column(**each) for each in relative.columns if each["name"] in present)
    frame, task = pd.concat(dates, ignore_index=True), Task(relative.task)
    layout = replace(layout, features={name: features[name] for name in frame})
    return Table(frame, np.empty(0), task, layout, rows, np.arange(rows), columns=columns)
