"""The one parser: from a raw frame to the typed frame that every profile and model starts from."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.spelling import Spelling


def distinct_names(labels: Iterable[Any]) -> list[str]:
    """Labels as trimmed text. A blank one becomes `column_3`, and a repeated one `price_2`."""
    given = [str(label).replace("\0", "").strip() for label in labels]
    taken = set(given)
    names: dict[str, None] = {}
    for place, label in enumerate(given, 1):
        name = label or f"column_{place}"
        if name in (names if label else taken):
            name = next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)
        taken.add(name)
        names[name] = None
    return list(names)


def as_frame(X: Any) -> pd.DataFrame:
    """Any table in pandas, with distinct names. A named index counts among the columns."""
    if hasattr(X, "to_arrow") and "Int128" in str(X.dtypes):  # which Polars cannot convert
        X = X.to_dict(as_series=False)
    frame = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)
    if (names := distinct_names(labels := frame.columns.tolist())) != labels:
        frame = frame.set_axis(names, axis=1)
    for name in frame.index.names:
        if name is not None and name not in frame:
            frame = frame.copy(deep=False)
            frame[name] = frame.index.get_level_values(name)
    return frame


def loose_name(name: str) -> str:
    """Equal for `Unit Price`, `unit_price` and `UNITPRICE`."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def loose_matches(given: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each text that is not known, the first known one that differs only in case or spaces."""
    known = list(known)
    if not (others := set(given).difference(known)):
        return {}
    by_key = {loose_name(text): text for text in reversed(known)}
    return {text: by_key[key] for text in others if (key := loose_name(text)) in by_key}


def find_renamed(frame: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """Add the wanted columns that are nested in another, or that pandas named in its own way."""
    found = {}
    for name in set(wanted).difference(frame.columns.tolist()):
        labels = []
        if numbered := re.fullmatch(r"(.+)_([0-9]{1,9})", name):
            stem, n = numbered[1], int(numbered[2])
            unnamed = [f"Unnamed: {n - 1}", str(n - 1), f"column_{n - 1}"] * (stem == "column")
            labels = [*unnamed, f"{stem}.{n - 1}", f"{stem}_duplicated_{n - 2}"]
        outer, _, key = name.rpartition(".")
        cells = find_renamed(frame, [outer]).get(outer) if outer else None
        if label := next((each for each in labels if each in frame and each not in wanted), None):
            found[name] = frame[label]
        elif cells is not None and all(isinstance(cell, dict) for cell in cells.dropna()):
            found[name] = [cell.get(key) if isinstance(cell, dict) else None for cell in cells]
    return pd.concat([frame, pd.DataFrame(found, frame.index)], axis=1) if found else frame


def as_floats(values: np.ndarray) -> np.ndarray:
    """Numbers as they are, and dates as microseconds since 1970."""
    if values.dtype.kind != "M":
        return values
    return np.where(np.isnat(values), np.nan, values.view(np.int64))


@dataclass(frozen=True)
class ByTime:
    """Labels each row with its time, so that a step which holds rows out can take the latest."""

    column: str
    spelling: Spelling

    def index(self, cells: pd.Series) -> pd.Index:
        return pd.Index(as_floats(self.spelling.read(cells)), name="time")


@dataclass(frozen=True)
class ByGroup:
    """Labels each row with its group, so that a step which holds rows out keeps groups whole."""

    column: str
    spelling: Spelling

    def index(self, cells: pd.Series) -> pd.Index:
        codes, groups = pd.factorize(self.spelling.read(cells))
        lone = codes < 0  # a row without a group is related to no other
        codes[lone] = len(groups) + np.arange(lone.sum())
        return pd.Index(codes, np.int64, name="group")


def parse(frame: Any, spellings: Mapping[str, Spelling], rows: Any = None) -> pd.DataFrame:
    """`frame` holds columns by name. `rows` labels the rows, if its column is there."""
    if absent := [name for name in spellings if name not in frame]:
        raise ValueError(
            f"The table lacks {len(absent)} of the columns that the model needs: "
            f"{', '.join(map(repr, absent[:20]))}. Add or rename them."
        )
    index = rows.index(frame[rows.column]) if rows and rows.column in frame else None
    return pd.DataFrame({name: how.read(frame[name]) for name, how in spellings.items()}, index)


def as_spelled(frame: Any, learned: Mapping[str, Spelling]) -> dict[str, Spelling]:
    """The learned spellings, but with the decimal mark or date order that the cells show.

    A column whose cells fit both, such as 1,234 or 03/04/2024, follows the others that changed.
    """
    spellings, shown, undecided = dict(learned), set(), {}
    for name, how in learned.items():
        if name in frame and frame[name].dtype.kind not in "biufmM" and (rival := how.rival()):
            way, other = rival
            ours, theirs = (pd.notna(each.read(frame[name])) for each in (how, other))
            if (ours == theirs).all():
                undecided[name] = rival
            elif theirs.sum() - ours.sum() > 0.1 * theirs.sum():  # fewer cells are slips
                spellings[name] = other
                shown.add(way)
    return spellings | {name: other for name, (way, other) in undecided.items() if way in shown}


def warn_of_misfits(frame: Any, spellings: Mapping[str, Spelling], typed: pd.DataFrame) -> None:
    """A cell with digits that gave no value may be written in another way than was learned."""
    for name, how in spellings.items():
        if frame[name].dtype.kind not in "biufmM":
            lost = frame[name][typed[name].isna().to_numpy()].dropna().astype(str).unique()
            codes = getattr(how, "of", how).missing
            if odd := [c for c in lost if re.search(r"\d", c) and not c.strip().startswith(codes)]:
                cause = f"{name!r} holds {odd[0]!r}, which is written unlike its training values"
                warnings.warn(f"{cause}: taken as missing.", stacklevel=2)
