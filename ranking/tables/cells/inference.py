"""Work out how each column is spelled, from a sample of its cells.

`1,234` and `03/04/2024` can each be read two ways. A column that settles the matter for itself
also settles it for the columns that cannot, and where none does the user is told of the guess.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import matches, present
from ranking.tables.cells.candidates import candidates_of
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.spelling import AsLevel, Spelling, text_of
from ranking.tables.formats.raw import RawTable
from ranking.tables.table import ColumnType, ReadOptions
from ranking.vocabulary.words import listed

# What pandas' readers take for a gap, and for a number or a Boolean.
_GAP_TO_PANDAS = r"^(#N/A( N/A)?|#NA|-?1\.#(IND|QNAN)|-?(NaN|nan)|<NA>|N/?A|n/a|NULL|null|None)$"
_TYPED_BY_PANDAS = r"(?i)^(true|false|[+-]?(\d{1,18}(\.\d*)?|\.\d+)(e[+-]?\d\d?)?)$"


def infer_spellings(
    sample: Mapping[str, pa.Array],
    raw: RawTable,
    options: ReadOptions,
    wanted: Mapping[str, ColumnType | None],
) -> tuple[dict[str, Spelling], list[str]]:
    """With notes of the guesses. `wanted` holds the user's types, and `options.target` is exact."""
    found = {
        name: candidates_of(name, cells, options, wanted.get(name), raw.declared.get(name))
        for name, cells in sample.items()
    }
    votes = Counter(next(iter(each.fitting)) for each in found.values() if len(each.fitting) == 1)
    decimal = options.decimal or ("," if votes[","] > votes["."] else ".")
    day_first = votes[True] > votes[False] if votes[True] or votes[False] else decimal == ","

    spellings: dict[str, Spelling] = {}
    unsure_numbers, unsure_dates = {}, {}
    for name, candidates in found.items():
        choices = candidates.fitting
        if name in raw.date_formats:
            spellings[name] = AsDate(missing=choices[None].missing, formats=raw.date_formats[name])
        elif len(choices) == 1:
            (spellings[name],) = choices.values()
        elif "." in choices:
            has_commas = matches(sample[name], ",").any()
            unsure = not (votes["."] or votes[","])
            mark = raw.likely_decimal if unsure and has_commas else decimal
            spellings[name] = choices[mark]
            if unsure if has_commas else decimal == "," or (unsure and raw.likely_decimal == ","):
                unsure_numbers[name] = mark
        elif None in choices:  # each date that can be read is unambiguous
            spellings[name] = choices[None]
        else:
            unsure = bool(votes[True]) == bool(votes[False])
            dotted = matches(sample[name], r"^\s*\d\d?\.\d\d?\.").any()
            order = bool(day_first or (unsure and dotted))
            spellings[name] = choices[order]
            if unsure:
                unsure_dates[name] = order

    notes = [candidates.note for candidates in found.values() if candidates.note]
    if unsure_numbers:
        notes.append(
            f"Numbers such as 1,234 or 1.234 in {listed(unsure_numbers)} can be read two ways. "
            f"The decimal mark was taken to be {next(iter(unsure_numbers.values()))!r}: set "
            "`decimal` if it is not."
        )
    if unsure_dates:
        notes.append(
            f"Dates such as 03/04/2024 in {listed(unsure_dates)} can be read two ways. The first "
            f"number was taken as the {'day' if any(unsure_dates.values()) else 'month'}: set "
            "`day_first` if it is not."
        )
    return spellings, notes


def with_aliases(spelling: AsLevel, cells: pa.Array, gapless_file: bool) -> AsLevel:
    """Know each level again after pandas has read it: "007" as 7, or "None" as the only gap."""
    levels = pc.unique(present(cells, spelling)).drop_null()
    words = levels.filter(matches(levels, _GAP_TO_PANDAS)).to_pylist()
    aliases = {**spelling.aliases, **dict(zip(words, words, strict=True))}
    if gapless_file and len(words) == 1:
        aliases[""] = words[0]
    typed = {
        text: text_of(
            int(text) if text.isdigit() else text.title() if text.isalpha() else float(text)
        )
        for text in levels.filter(matches(levels, _TYPED_BY_PANDAS)).to_pylist()
    }
    aliases |= {alias: text for text, alias in typed.items() if alias not in typed}
    # pandas would merge 1.10 with 1.1. Any alias has the column loaded as it is written.
    aliases |= {text: text for text, alias in typed.items() if alias != text and alias in typed}
    return replace(spelling, aliases=aliases)
