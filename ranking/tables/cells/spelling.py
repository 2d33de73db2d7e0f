"""How a column's cells are written, and their values once that is known."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

# These mean "missing" in any column. "None" does not: it is a fine answer to "which garage?".
MISSING = {"", "?", "NA", "NaN", "NaT", "\\N"} | {
    case(word)
    for word in ("n/a", "null", "nan", "#n/a", "<na>")
    for case in (str.lower, str.upper, str.title)
}

# Full-width digits and signs, as East Asian keyboards type them, and their ASCII forms.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xFFE5: 0xA5}


def text_of(cell: Any) -> str:
    """One text for a value, whatever its type: 10, 10.0 and " 10" are all "10"."""
    if isinstance(cell, float | np.floating):
        if (number := float(cell)).is_integer():
            return str(int(number))
        return str(np.float32(number) if float(np.float32(number)) == number else number)
    if isinstance(cell, list | tuple | set | np.ndarray):
        return f"[{', '.join(map(text_of, cell))}]"
    return (cell.decode(errors="backslashreplace") if type(cell) is bytes else str(cell)).strip()


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """Reads a column. A cell's value depends neither on the dtype nor on the other cells."""

    missing: tuple[str, ...] = ()  # further codes for a gap, such as "-999"

    def read(self, cells: pd.Series) -> Any:
        try:
            codes, distinct = pd.factorize(cells)
        except (TypeError, NotImplementedError):  # lists cannot be hashed
            codes, distinct = pd.factorize(cells.astype(object).map(text_of, na_action="ignore"))
        values = [
            None if self.missing and text_of(cell) in self.missing else self.value(cell)
            for cell in [*distinct.tolist(), ""]  # a null's code is -1, so it reads as a blank
        ]
        return self.array(values)[codes]

    def value(self, cell: Any) -> Any:
        """None for a gap, and for what cannot be read."""
        raise NotImplementedError

    def array(self, values: list[Any]) -> Any:
        return np.array(values, float)

    def label(self, value: Any) -> str:
        return text_of(value)

    def rival(self) -> "tuple[str, Spelling] | None":
        """The other decimal mark or date order, and the spelling that has it."""
        return None


@dataclass(frozen=True, kw_only=True)
class AsLevel(Spelling):
    # Levels that would be taken for something else: {"NA": "NA"} is no gap, and {"7": "007"}.
    aliases: Mapping[str, str] = field(default_factory=dict)

    def value(self, cell: Any) -> str | None:
        text = text_of(cell)
        return self.aliases.get(text, None if text in MISSING else text)

    def array(self, values: list[Any]) -> Any:
        return pd.Categorical(np.array(values, object))


class AsText(AsLevel):
    def array(self, values: list[Any]) -> Any:
        return pd.array(values, "string")


@dataclass(frozen=True, kw_only=True)
class AsCode(Spelling):
    """Levels that are told apart by their value, so that "1.0" and "1" are the same one."""

    of: Spelling

    def read(self, cells: pd.Series) -> Any:
        codes, values = pd.factorize(self.of.read(cells), sort=True)
        labels = [self.of.label(value) for value in values]
        return pd.Categorical([*labels, None], list(dict.fromkeys(labels)))[codes]
