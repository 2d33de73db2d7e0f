"""Find a spreadsheet's rows of totals, which would pass for wild cases.

A row at either end of the table is one if most of its numbers sum up their columns. A row that
calls itself a total or an average may stand anywhere, and needs less arithmetic to prove it.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ranking.tables.cells.arrow import matches, read_cells
from ranking.tables.cells.numbers import AsNumber
from ranking.tables.cells.spelling import Spelling
from ranking.tables.scan.rows import Rows, holds
from ranking.tables.scan.survey import Survey

_CAPTION = (
    r"(?i)(^|\s)((sub-?)?tota(l|ls|le|al|ux)|sum(me|a)?|gesamt\w*|average|mean|итого|всего)(\s|:|$)"
    r"|[合总總小][计計]"
)
_ROWS_COMPARED = 500
_LAST_ROWS = 3  # an average or a note may follow the totals
_MOST_CANDIDATES = 2000
_FEWEST_TERMS = 5  # of a sum that has no caption, since a shorter one may match by chance


def find_totals(
    rows: Rows, first: Survey, spellings: Mapping[str, Spelling], target: str
) -> tuple[int, ...]:
    """Their positions in the file. One with a blank target is left out anyway, and not listed."""
    numeric = {name: how for name, how in spellings.items() if type(how) is AsNumber}
    if not numeric or not _may_have_totals(first, numeric):
        return ()
    # The sums, counts and largest magnitudes of the ordinary rows between two candidates.
    stretches = [np.zeros((3, len(numeric)))]
    candidates: list[tuple[int, bool, np.ndarray]] = []
    unlabelled: set[int] = set()
    seen = 0
    for batch, positions in rows:
        numbers, captioned = _numbers(batch, numeric), _captioned(batch)
        order = np.arange(seen, seen := seen + len(batch))
        at_an_end = (order == 0) | (order >= first.rows - _LAST_ROWS)
        if len(candidates) + captioned.sum() > _MOST_CANDIDATES:  # then the word is a level
            captioned &= at_an_end
        unlabelled.update(positions[(at_an_end | captioned) & holds(batch[target], "")])
        start = 0
        for place in np.flatnonzero(at_an_end | captioned).tolist():
            stretches[-1] = _joined(stretches[-1], _sums(numbers[start:place]))
            stretches.append(np.zeros((3, len(numeric))))
            candidates.append((int(positions[place]), bool(captioned[place]), numbers[place]))
            start = place + 1
        stretches[-1] = _joined(stretches[-1], _sums(numbers[start:]))

    totals = []
    below = _joined(*stretches, *(_sums(row[None]) for _, _, row in candidates[1:]))
    above = section = stretches[0]
    for (position, has_caption, row), following in zip(candidates, stretches[1:], strict=True):
        scopes = [below if position == candidates[0][0] else above] + [section] * has_caption
        if any(_sums_up(row, terms, has_caption) for terms in scopes):
            totals.append(position)
            section = np.zeros_like(section)
        else:
            following = _joined(following, _sums(row[None]))
        above, section = _joined(above, following), _joined(section, following)
    return tuple(position for position in totals if position not in unlabelled)


def _may_have_totals(first: Survey, numeric: Mapping[str, Spelling]) -> bool:
    """Most tables show at a glance that they have none, which saves a pass over them."""
    others = pa.record_batch(
        {name: cells[1:-_LAST_ROWS][:_ROWS_COMPARED] for name, cells in first.sample.items()}
    )
    ends = [first.head[:1], first.tail[-_LAST_ROWS:]]
    if any(_captioned(batch).any() for batch in (*ends, others)):
        return True
    largest = _sums(_numbers(others, numeric))[2]
    numbers = np.abs(np.vstack([_numbers(batch, numeric) for batch in ends]))
    return bool((3 * (numbers > largest).sum(axis=1) > np.isfinite(numbers).sum(axis=1)).any())


def _numbers(batch: pa.RecordBatch, numeric: Mapping[str, Spelling]) -> np.ndarray:
    return np.column_stack([read_cells(batch[name], how) for name, how in numeric.items()])


def _captioned(batch: pa.RecordBatch) -> np.ndarray:
    """A caption is short, and stands in one of the first columns of text."""
    texts = [cells for cells in batch.columns if cells.type == pa.string()][:5]
    found = [matches(cells, _CAPTION) & matches(cells, "^.{1,40}$") for cells in texts]
    return np.any([np.zeros(len(batch), bool), *found], axis=0)


def _sums(numbers: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.nansum(numbers, axis=0)
    largest = np.fmax.reduce(np.abs(numbers), axis=0, initial=0)
    return np.array([sums, np.isfinite(numbers).sum(axis=0), largest])


def _joined(*parts: np.ndarray) -> np.ndarray:
    stacked = np.array(parts)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.vstack([stacked[:, :2].sum(axis=0), stacked[:, 2].max(axis=0)])


def _sums_up(row: np.ndarray, terms: np.ndarray, has_caption: bool) -> bool:
    sums, counts, largest = terms
    # A sum that is no larger than one of its terms could be matched by chance.
    telling = np.isfinite(row) & (np.abs(sums) > largest)
    with np.errstate(all="ignore"):
        is_sum = telling & np.isclose(row, sums, rtol=1e-4, atol=0.5 * (np.abs(sums) > 100))
        is_mean = telling & np.isclose(row, sums / counts, rtol=1e-3, atol=0.005)
    long = counts >= _FEWEST_TERMS
    share = float((is_sum | is_mean & long).sum() / max(telling.sum(), 1))
    if (is_sum & long & (np.abs(sums) > 2 * largest)).any():
        return has_caption or share > 0.5
    # An average, or a subtotal of few rows. A column that hardly varies would always match.
    return has_caption and share > 0.5 and int((is_sum | is_mean & (row % 1 > 0)).sum()) > 1
