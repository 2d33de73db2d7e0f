"""Predictions in any container, as a frame with a row for each of the table's."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranking.runner.submitted.columns import class_codes, is_number
from ranking.tables.formats import open_table
from ranking.tables.table import ReadOptions, Table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_MISSING = ["", "nan", "NaN", "NA", "null"]


def as_frame(predictions: Any) -> pd.DataFrame:
    """Its columns are named by text, and are "0", "1" and so on where they had no names."""
    try:
        if hasattr(predictions, "to_pandas"):
            predictions = predictions.to_pandas()
        frame = pd.DataFrame(predictions.tolist() if np.ma.isMA(predictions) else predictions)
    except (ValueError, TypeError):
        raise InputError(
            "The predictions must be one column, or a matrix with a row for each of the table's."
        ) from None
    frame = frame.rename(columns=str).reset_index(drop=True)
    if frame.columns.has_duplicates:
        raise InputError("Two columns of the predictions have one name. Rename or remove one.")
    return frame


def predictions_frame(predictions: Any, table: Table) -> pd.DataFrame:
    target = next(column for column in table.columns if column.name == table.layout.target)
    rows = max(table.rows + target.missing, table.positions[-1] + 1)
    is_file = isinstance(predictions, Path)  # never text, which a request could send
    frame = _read(predictions, table, rows) if is_file else as_frame(predictions)
    if len(frame) < rows or frame[rows:].notna().any(axis=None):
        raise InputError(
            f"There are {len(frame):,} rows of predictions, and the table has {rows:,}. Give one "
            "for each row, in the table's order, and NaN where no fold holds the row out."
        )
    return frame


def _read(path: Path, table: Table, rows: int) -> pd.DataFrame:
    # The reader would take the spaces in one column of labels for delimiters.
    delimiter = "," if any(" " in label for label in table.classes) else None
    options = ReadOptions(header=False, delimiter=delimiter)
    with open_table(path, options, Limits.from_environment()) as raw:
        batches = [batch.to_pandas() for batch in raw.batches()]
        if not batches:
            raise InputError("The file of predictions is empty.")
        frame = pd.concat(batches, ignore_index=True)
        if len(frame) < rows and raw.line_numbers:  # the reader skips blank lines: they are gaps
            lines = list(raw.line_numbers())
            frame = frame.set_axis(lines).reindex(range(1, lines[-1] + 1))
    frame = frame.mask(frame.isin([gap for gap in _MISSING if gap not in table.classes]))
    if raw.unnamed == set(raw.names):
        first = [str(cell).strip() for cell in frame.iloc[0].astype(object).fillna("")]
        frame = as_frame(frame.to_numpy())
        if _is_header(first, frame[1:], table, rows):
            frame = frame[1:].set_axis(first, axis=1).drop(columns="", errors="ignore")  # an index
    return as_frame(frame)


def _is_header(cells: list[str], rest: pd.DataFrame, table: Table, rows: int) -> bool:
    """Labels and pandas' column numbers can be names or predictions, so the table decides."""
    filled = pd.Series(list(filter(None, cells)), dtype=object)
    if len(cells) > 1:
        numbered = [str(place) for place in range(len(filled))]
        are_names = filled.is_unique and filled.isin(table.classes).all()
        return len(filled) > 0 and (
            list(filled) == numbered or are_names or not all(map(is_number, filled))
        )
    if (class_codes(filled, table) < 0).any() and not is_number(cells[0]):
        return True
    # pandas names a column "0", and probabilities may be named by their class.
    are_labels = (class_codes(rest["0"].dropna(), table) >= 0).all()
    is_class = bool((class_codes(filled, table) >= 0).any())
    return len(rest) == rows and (cells == ["0"] or (is_class and not are_labels))
