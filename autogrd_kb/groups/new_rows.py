"""A snapshot's rows as a model reads them, and which of them it has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autogrd_kb.datasets.files import DamagedFile
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.fits.snapshots import opened
from autogrd_kb.groups.builds import snapshots_before
from autogrd_kb.groups.group import Group
from autogrd_kb.jobs.attempt import Attempt
from ranking.fitting.labelled_rows import LabelledRows
from ranking.fitting.predictor import Predictor
from ranking.fitting.snapshots.copies import is_new
from ranking.fitting.snapshots.reading import SnapshotRows, read_snapshot
from ranking.vocabulary.errors import InputError

COMPARED = 12  # a row is looked for in so many snapshots before, and in all that the model learned


@dataclass(frozen=True, eq=False)
class ReadRows:
    labelled: LabelledRows
    comparable: SnapshotRows
    absent: list[str]  # the model's columns that it lacks, which are taken as empty


def read_rows(predictor: Predictor, snapshot: Dataset) -> ReadRows:
    with opened(snapshot) as file:
        rows = read_snapshot(file, predictor.layout, predictor.report.classes)
        if absent := [name for name in predictor.layout.features if name not in rows.columns]:
            return ReadRows(LabelledRows(rows.features, rows.truth, rows.positions), rows, absent)
        # With the rows' weights, and notes on those that were left out.
        return ReadRows(predictor.labelled_rows(file.source, file.options, warn=str), rows, [])


def new_positions(
    attempt: Attempt, fitted: FittedModel, predictor: Predictor, snapshot: Dataset, rows: ReadRows
) -> np.ndarray:
    """Of the labelled rows that the model did not learn from, and no earlier snapshot held."""
    learned = [fitted.dataset, *(each.dataset for each in fitted.earlier_sources.all())]
    before = snapshots_before(Group.of(snapshot), snapshot)
    recent = [each for each in before if each.is_ready and each.has_file][-COMPARED:]

    def earlier() -> Iterator[SnapshotRows]:
        for each in dict.fromkeys([*learned, *recent]):
            attempt.report("finding the new rows", 0.3)
            try:
                with opened(each) as file:
                    yield read_snapshot(file, predictor.layout, predictor.report.classes)
            except InputError as error:
                if isinstance(error, DamagedFile) and each in learned:
                    raise InputError(f"Dataset {each.pk} cannot be read. {error}") from None

    return rows.comparable.positions[is_new(rows.comparable, earlier())]


def at_positions(rows: LabelledRows, positions: np.ndarray | list[int]) -> LabelledRows:
    return rows.take(np.isin(rows.positions, positions))
