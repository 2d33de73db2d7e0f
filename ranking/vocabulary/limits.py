"""How much input is accepted."""

import os
from dataclasses import dataclass, fields

from ranking.vocabulary.errors import InputError


@dataclass(frozen=True)
class Limits:
    """Each field is set by `AUTOGRD_MAX_<FIELD>`, such as `AUTOGRD_MAX_COLUMNS`."""

    bytes: int = 2**30  # of one file, uncompressed
    columns: int = 10_000
    classes: int = 1_000
    evaluations: int = 100_000  # in one request or file
    algorithms: int = 2_000  # that a team adds
    fit_cache_bytes: int = 2**30  # of out-of-fold predictions that a server keeps

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {}
        for field in fields(cls):
            variable = f"AUTOGRD_MAX_{field.name.upper()}"
            if text := os.environ.get(variable, "").strip():
                if not text.isdecimal() or int(text) < 1:
                    raise InputError(f"{variable} must be a whole number above 0, not {text!r}.")
                given[field.name] = int(text)
        return cls(**given)

    def check_bytes(self, size: int) -> None:
        if size > self.bytes:
            raise InputError(
                f"The data is larger than the limit of {_size(self.bytes)}, uncompressed. "
                "Use a sample of its rows, or raise AUTOGRD_MAX_BYTES."
            )

    def check_columns(self, count: int) -> None:
        if count > self.columns:
            raise InputError(
                f"The table has {count:,} columns, and the limit is {self.columns:,}. "
                "Remove some, or raise AUTOGRD_MAX_COLUMNS."
            )

    def check_classes(self, count: int) -> None:
        if count > self.classes:
            raise InputError(
                f"The target has more classes than the limit of {self.classes:,}. Merge the rare "
                "ones, use the task 'regression' if it is a quantity, or raise AUTOGRD_MAX_CLASSES."
            )

    def check_evaluations(self, count: int) -> None:
        if count > self.evaluations:
            raise InputError(
                f"There are more evaluations than the limit of {self.evaluations:,} at a time. "
                "Send them in parts, or raise AUTOGRD_MAX_EVALUATIONS."
            )


def _size(count: int) -> str:
    for unit, size in (("GB", 2**30), ("MB", 2**20)):
        if count >= size:
            return f"{count / size:.4g} {unit}"
    return f"{count:,} bytes"
