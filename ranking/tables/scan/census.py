"""What the second pass learns of every cell in a column: its gaps, and a digest of its values."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import present, read_cells
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.parser import as_floats
from ranking.tables.cells.spelling import AsLevel, Spelling
from ranking.tables.columns.names import folded
from ranking.vocabulary.words import counted, listed

_MISSING_CODE = np.uint64(2**64 - 1)
_EXAMPLES = 3
EXPECTED = {
    AsNumber: "a finite number",
    AsSeconds: "a time",
    AsFlag: "yes or no",
    AsDate: "a date",
}


class Census:
    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.missing = 0  # strays too
        self.strays = 0  # cells that are neither gaps nor readable
        self.examples: list[str] = []  # of strays
        self.varies = False  # a gap counts as a value: "Y or nothing" is a feature
        self.digest = hashlib.sha256()
        self._first: np.uint64 | None = None

    def add(self, cells: pa.Array) -> None:
        is_text = isinstance(self.spelling, AsLevel)
        exact, rounded = self._text_codes(cells) if is_text else self._value_codes(cells)
        self.missing += int(np.count_nonzero(exact == _MISSING_CODE))
        self.digest.update(rounded.astype("<u8", copy=False).data)
        if not self.varies:
            self._first = exact[0] if self._first is None else self._first
            self.varies = bool((exact != self._first).any())

    def warning(self, name: str) -> str:
        return (
            f"{name!r} has {counted(self.strays, 'cell')} that could not be read as "
            f"{EXPECTED[type(self.spelling)]}, such as {listed(self.examples)}: taken as missing."
        )

    def _text_codes(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        coded = pc.dictionary_encode(present(cells, self.spelling))
        words = coded.dictionary.to_numpy(zero_copy_only=False)
        table = np.append(pd.util.hash_array(words, categorize=False), _MISSING_CODE)
        codes = table[pc.fill_null(coded.indices, len(words)).to_numpy()]
        return codes, codes

    def _value_codes(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        values = as_floats(read_cells(cells, self.spelling))
        exact = (values + 0.0).view(np.uint64)  # adding 0 turns −0 into 0
        # Formats keep different numbers of digits, so a fraction counts to single precision.
        rounded = (exact + np.uint64(2**28)) & ~np.uint64(2**29 - 1)
        size = np.abs(values)
        if (large := size >= 2**24).any():
            rounded = np.where(large & (values == np.rint(values)) & (size < 2**53), exact, rounded)
        if (gaps := np.isnan(values)).any():
            rounded[gaps] = exact[gaps] = _MISSING_CODE
            lost = cells.filter(gaps)
            if self.spelling.missing:  # a code for missing is no stray, however it is written
                lost = lost.filter(pd.isna(read_cells(lost, replace(self.spelling, missing=()))))
            strays = present(lost, self.spelling).drop_null().to_pylist()
            self.strays += len(strays)
            self.examples = list(dict.fromkeys(self.examples + strays))[:_EXAMPLES]
        return exact, rounded


def hashes(censuses: Mapping[str, Census], target: str) -> tuple[str, str]:
    """Of the content and of the schema. Datasets are stored with them, so they must not change."""
    columns = sorted((folded(name), census.digest.hexdigest()) for name, census in censuses.items())
    content, schema = (
        hashlib.sha256(json.dumps([folded(target), part]).encode()).hexdigest()
        for part in (columns, [name for name, _ in columns])
    )
    return content, schema
