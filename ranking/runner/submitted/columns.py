"""What the columns of submitted predictions mean. A frame's index has the rows' positions."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.table import Table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed

_PREFIX = re.compile(r"^(probability of|probability|proba|prob|p)[_ ]", re.IGNORECASE)
_ROUNDING = 0.02  # how far from 1 a row of rounded probabilities may sum


def class_outputs(frame: pd.DataFrame, table: Table) -> tuple[np.ndarray, bool]:
    """A column for each of `table.classes`, and whether they are probabilities or mark a label."""
    count, width = len(table.classes), frame.shape[1]
    if list(frame) == [str(place) for place in range(width)]:
        named = np.array(_sorted_codes(table) if width == count else [-1] * width)
    else:
        exact = class_codes(pd.Series(frame.columns), table)
        bare = class_codes(pd.Series([_PREFIX.sub("", name) for name in frame]), table)
        named = np.where(exact >= 0, exact, bare)
    if sorted(named[named >= 0]) == list(range(count)):
        columns = [frame.iloc[:, list(named).index(code)] for code in range(count)]
        matrix = np.column_stack([_probabilities(column) for column in columns])
        is_whole = pd.Series(abs(matrix.sum(axis=1) - 1) <= _ROUNDING, frame.index)
        require(is_whole, "has probabilities that do not sum to 1")
        return matrix, True
    if count == 2 and (named >= 0).sum() == 1:
        return _both(_probabilities(frame.iloc[:, named.argmax()]), named.max()), True
    if width > 1 and "prediction" not in frame:
        raise InputError(
            f"The predictions have the columns {listed(list(frame))}. Give one of labels, or one "
            f"of probabilities for each of the {count:,} classes: {listed(table.classes)}."
        )
    return _from_one_column(frame.get("prediction", frame.iloc[:, 0]), table)


def class_codes(cells: pd.Series, table: Table) -> np.ndarray:
    """Each cell's place in `table.classes`, or -1. An exact spelling comes before a loose one."""
    known = [*enumerate(table.classes), *enumerate(table.labels)]
    codes = {key(label): code for key in (_loosely, str) for code, label in known}
    places, distinct = pd.factorize(cells.astype(str), use_na_sentinel=False)
    found = [codes.get(cell, codes.get(_loosely(cell), -1)) for cell in distinct]
    return np.array(found, int)[places]


def is_number(cell: Any) -> bool:
    return isinstance(_loosely(str(cell).replace(",", ".")), float)


def numbers(cells: pd.Series) -> np.ndarray:
    if not pd.api.types.is_numeric_dtype(cells):
        cells = cells.astype(str).str.replace(r"^(-?\d+),(\d+)$", r"\1.\2", regex=True)
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    require(np.isfinite(values), "has {!r:.40}, which is not a finite number", cells)
    return values.to_numpy()


def require(holds: Any, fault: str, cells: pd.Series | None = None) -> None:
    """Refuse the first row where it does not hold. `fault` may quote that row's cell."""
    if len(rows := holds.index[~holds]):
        said = fault if cells is None else fault.format(cells[[rows.min()]].tolist()[0])
        others = f" {len(rows):,} rows have this fault." if len(rows) > 1 else ""
        raise InputError(f"Row {rows.min() + 1:,} of the predictions {said}.{others}")


def _from_one_column(cells: pd.Series, table: Table) -> tuple[np.ndarray, bool]:
    codes, count = class_codes(cells, table), len(table.classes)
    is_label = pd.Series(codes >= 0, cells.index)
    if is_label.all():
        return np.eye(count)[codes], False
    if count > 2 or not is_number(cells[~is_label].iloc[0]):
        classes = listed(table.classes).replace("{", "{{").replace("}", "}}")
        require(is_label, f"has {{!r:.40}}, which is none of the classes {classes}", cells)
    second, share = _sorted_codes(table)[1], _probabilities(cells)
    truth = pd.Series(table.target == second, table.positions)[cells.index]
    if second != 1 and np.cov(share, truth)[0, 1] < 0:
        raise InputError(
            f"A single column is the probability of {table.classes[0]!r}, the class that sorts "
            f"last, but this one seems to be of {table.classes[1]!r}. Name it by its class."
        )
    return _both(share, second), not np.isin(share, (0, 1)).all()


def _probabilities(cells: pd.Series) -> np.ndarray:
    values = numbers(cells)
    within = pd.Series(abs(values - 0.5) <= 0.5 + 1e-6, cells.index)
    require(within, "has {!r:.40}, which is no label, nor a probability from 0 to 1", cells)
    return values.clip(0, 1)


def _both(share: np.ndarray, code: int) -> np.ndarray:
    return np.column_stack([1 - share, share] if code else [share, 1 - share])


def _sorted_codes(table: Table) -> list[int]:
    """The classes in scikit-learn's order, which is that of the sorted labels."""
    codes, values = range(len(table.labels)), list(map(_loosely, table.labels))
    order = sorted(codes, key=table.labels.__getitem__)
    # An uploaded categorical column of numbers is stored as text, in which "10" precedes "2".
    if all(isinstance(v, float) for v in values) and order != sorted(codes, key=values.__getitem__):
        raise InputError("The classes' order is in doubt. Name each column by its class.")
    return order


def _loosely(label: Any) -> float | str:
    try:
        return float(label)
    except (TypeError, ValueError):
        return str(label).strip().casefold()
