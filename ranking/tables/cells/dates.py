"""Dates as people write them. `datetime` reads them: pandas 2 stops at the year 2262."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.spelling import NARROW, Spelling, text_of

ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def zone_offset(word: re.Match[str]) -> str:
    """CET is +0100, and GMT+02:00 is +02:00."""
    return word[0] if word[1] not in ZONES else word[2] or f"{ZONES[word[1]]:+03}00"


@dataclass(frozen=True, kw_only=True)
class AsDate(Spelling):
    """datetime64[us], in UTC."""

    formats: tuple[str, ...] = ()  # for strptime. ISO 8601 is always understood

    def read(self, cells: pd.Series) -> np.ndarray:
        gap = np.datetime64("NaT", "us")
        typed = cells.dtype.kind == "M"
        values = cells.to_numpy(gap.dtype, na_value=gap) if typed else super().read(cells)
        return np.where(np.isin(values, self.array([*map(self.value, self.missing)])), gap, values)

    def value(self, cell: Any) -> int | None:
        cell = cell.start_time if isinstance(cell, pd.Period) else cell
        text = re.sub(
            r"\b([A-Z]{3,4})\b([+-][\d:]+)?", zone_offset, text_of(cell).translate(NARROW)
        )
        for form in (*(() if isinstance(cell, date) else self.formats), None):
            if form or re.match(r"\d{4}-?\d\d-?\d\d($|[T ]\d\d)", text):
                with suppress(ValueError):
                    time = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
                    epoch = datetime(1970, 1, 1, tzinfo=UTC if time.tzinfo else None)
                    return (time - epoch) // timedelta(microseconds=1)
        return None

    def array(self, values: list[Any]) -> np.ndarray:
        return np.array(values, "datetime64[us]")

    def rival(self) -> tuple[str, Spelling] | None:
        swapped = tuple(re.sub(r"^(%[dm])(.)(%[dm])", r"\3\2\1", form) for form in self.formats)
        first = next((form[:2] for form in swapped if form not in self.formats), None)
        return (first, replace(self, formats=swapped)) if first else None
