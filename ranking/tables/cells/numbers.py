"""Numbers as people write them: 1.234,5, $1,234.50, (12), 45 %, yes, 1:30:00.

The patterns mean the same to Python and to Arrow, so the reader tests whole columns with them.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.spelling import NARROW, Spelling, text_of

SYMBOL = "(?:US|[ACR])?[$]|[€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|JPY"
SPACES = " \u00a0\u202f\u2009"
GROUPING = {".": f"[,'’{SPACES}]", ",": f"[.'’{SPACES}]"}  # of digits, by decimal mark


def number_pattern(decimal: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:{GROUPING[decimal]}[0-9]{{3}})+"
    if decimal == ".":
        grouped += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    before, after = f"(?:(?:{SYMBOL})[{SPACES}]*)?", f"(?:[{SPACES}]*(?:{SYMBOL}))?"
    signed = f"(?:[+−-]?{before}|{before}[+−-])(?:{digits}|(?i:inf|infinity))"
    return rf"^(?:{signed}|{before}(?:\({before}{digits}{after}\)|{digits}-)){after}$"


NUMBER = {decimal: re.compile(number_pattern(decimal)) for decimal in ".,"}


@dataclass(frozen=True, kw_only=True)
class AsNumber(Spelling):
    """Finite floats. 45% is 0.45, and both (12) and 12- are −12."""

    decimal: str = "."

    def read(self, cells: pd.Series) -> np.ndarray:
        typed = cells.dtype.kind in "biuf"
        values = cells.to_numpy(float, na_value=np.nan) if typed else super().read(cells)
        gaps = np.isinf(values)
        for code in self.missing:
            gaps |= values == (self.value(code) or AsNumber().value(code))
        return np.where(gaps, np.nan, values)

    def value(self, cell: Any) -> float | None:
        if isinstance(cell, int | float | Decimal | np.floating | np.bool_):
            return float(Decimal(cell) if type(cell) is int else cell)  # too large is infinite
        if not NUMBER[self.decimal].match(text := text_of(cell).translate(NARROW)):
            return None
        bare = re.sub(f"{SYMBOL}|{GROUPING[self.decimal]}", "", text)
        value = float(bare.strip("()").rstrip("-").replace(",", ".").replace("−", "-"))
        return (-value if bare[-1] in ")-" else value) / (100 if "%" in text else 1)

    def rival(self) -> tuple[str, Spelling]:
        mark = "," if self.decimal == "." else "."
        return mark, replace(self, decimal=mark)


YES, NO = ("yes", "true", "y", "t", "1", "1.0"), ("no", "false", "n", "f", "0", "0.0")


@dataclass(frozen=True, kw_only=True)
class AsFlag(Spelling):
    """Yes is 1, and no is 0."""

    boolean: bool = False  # pandas loads the column as bool, so its levels are true and false

    def value(self, cell: Any) -> float | None:
        word = text_of(cell).translate(NARROW).lower()
        return 1.0 if word in YES else 0.0 if word in NO else None

    def label(self, value: float) -> str:
        return (("no", "yes"), ("false", "true"))[self.boolean][int(value)]


CLOCK = (
    r"^(?:(-?\d{1,9}) days?,? ?)?"
    r"(?:([+-]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([AaPp])[Mm])?)?$"
)


class AsSeconds(AsNumber):
    """Times of day and durations: 9:30 PM, 26:00:05, 2 days 01:00:00."""

    def read(self, cells: pd.Series) -> np.ndarray:
        return super().read(cells.dt.total_seconds() if cells.dtype.kind == "m" else cells)

    def value(self, cell: Any) -> float | None:
        found = re.match(CLOCK, text_of(cell).translate(NARROW))
        if not found or not found[0]:
            return super().value(cell)
        days, sign, hours, minutes, seconds, half = found.groups("0")
        hour = int(hours) if half == "0" else int(hours) % 12 + 12 * (half in "Pp")
        clock = hour * 3600 + int(minutes) * 60 + float(seconds)
        return int(days) * 86_400 + (-clock if sign == "-" else clock)
