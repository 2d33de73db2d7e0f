"""pandas code that reads the user's file as the reader did, for the top of a code snippet.

The format writes the call that loads the cells. This adds a step for each kind of column that
pandas would leave unusable, so that a clean file gets a single line.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables import numbers
from ranking.tables.formats.code import list_of
from ranking.tables.reading import Reading
from ranking.tables.source import LoaderNeeds
from ranking.tables.spelling import NO, YES, Kind, Spelling

_MISSING_TO_PANDAS = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"}
    | {"<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
_TEXT = "frame[name].astype('str').str.strip()"


def loader_code(reading: Reading, file: str) -> str:
    source, spellings = reading.source, reading.spellings.columns
    if not file or source.code is None:
        return ""
    special = (reading.group_column, reading.time_column)
    needed = [c.name for c in reading.columns if not c.ignored or c.name in special]
    cells = {name: _distinct(reading, name) for name in needed}
    text = {name: values for name, values in cells.items() if values is not None}
    gaps, keep_words = _gaps(text, spellings)
    if not source.all_text:
        taken = gaps | ({""} if keep_words else _MISSING_TO_PANDAS)
        text = {name: values.filter(~_is_in(values, taken)) for name, values in text.items()}
    commas = source.takes_decimal and _only_plain_commas(text, reading)

    steps: dict[tuple[str, ...], list[str]] = defaultdict(list)
    as_text = []
    for name in needed:
        spelling = spellings[name]
        step: tuple[str, ...] = ()
        if name in text:
            step = _step(text[name], spelling, _is_converted(reading, name), commas)
            if step or (spelling.kind == Kind.TEXT and numbers.is_plain(text[name]).any()):
                as_text.append(name)
        elif spelling.formats:
            step = _date_step(spelling, "frame[name].astype('Int64').astype('str')")
        if spelling.kind == Kind.NUMBER and (codes := list(spelling.missing_numbers)):
            step += (f"frame[name] = frame[name].mask(frame[name].isin({codes!r}))",)
        if step:
            steps[step].append(name)

    missing = sorted(gaps | {""} if keep_words else gaps - _MISSING_TO_PANDAS)
    needs = LoaderNeeds(file, tuple(as_text), tuple(missing), keep_words, "," if commas else ".")
    lines = [source.code(needs)]
    if unused := [name for name in source.names if name not in spellings]:
        lines.append(f"frame = frame.drop(columns={list_of(unused)})")
    if reading.repeated_headers and reading.target and source.header:
        target = f"frame[{reading.target.name!r}]"
        label = source.header[source.names.index(reading.target.name)]
        lines.append(f"{target} = {target}.mask({target} == {label!r})")
    for step, names in steps.items():
        lines += [f"for name in {list_of(names)}:", *(f"    {line}" for line in step)]
    return "\n".join(lines)


def _distinct(reading: Reading, name: str) -> pa.Array | None:
    """A column's different cells, unless pandas is sure to read them as they are."""
    cells = reading.survey.sample[name]
    if not pa.types.is_string(cells.type):
        return None
    if reading.target and name == reading.target.name:
        cells = pa.concat_arrays([cells, reading.survey.target_cells])
    if _is_converted(reading, name) and reading.spellings.decimal == ".":
        spelling = reading.spellings.columns[name]
        plain = (spelling.kind, spelling.decimal) == (Kind.NUMBER, ".")
        if plain and numbers.cast_numbers(cells) is not None:
            return None
    return pc.unique(cells).drop_null()


def _is_converted(reading: Reading, name: str) -> bool:
    """Whether pandas turns the column into numbers, if those in the sample are plain."""
    strays = reading.censuses[name].strays or reading.repeated_headers
    return not (reading.source.all_text or strays)


def _gaps(text: Mapping[str, pa.Array], spellings: Mapping[str, Spelling]) -> tuple[set[str], bool]:
    """Cells that mean missing wherever they occur, and whether pandas would drop a real value."""
    gaps: set[str] = set()
    levels: set[str] = set()
    for name, values in text.items():
        spelling = spellings[name]
        missing = spelling.text(values).is_null().to_numpy(zero_copy_only=False)
        gaps.update(values.filter(missing).to_pylist())
        if spelling.kind == Kind.TEXT:
            levels.update(values.filter(~missing).to_pylist())
    return gaps - levels, not levels.isdisjoint(_MISSING_TO_PANDAS)


def _is_in(values: pa.Array, words: Iterable[str]) -> np.ndarray:
    return pc.is_in(values, pa.array(words, pa.string())).to_numpy(zero_copy_only=False)


def _only_plain_commas(cells: dict[str, pa.Array], reading: Reading) -> bool:
    """Whether `decimal=","` is all that the file's numbers need."""
    return reading.spellings.decimal == "," and all(
        pc.all(pc.match_substring_regex(values, r"^-?\d+(,\d+)?([eE][+-]?\d+)?$")).as_py()
        and (spelling.decimal == "," or numbers.is_plain(values).all())
        for name, values in cells.items()
        if (spelling := reading.spellings.columns[name]).kind == Kind.NUMBER
    )


def _step(values: pa.Array, spelling: Spelling, converted: bool, commas: bool) -> tuple[str, ...]:
    """`values` are the different cells that pandas keeps. It has `converted` any plain numbers."""
    if spelling.kind == Kind.DATE:
        return _date_step(spelling, _TEXT)
    trimmed = pc.utf8_trim_whitespace(values)
    if spelling.kind == Kind.NUMBER:
        plain = numbers.is_plain(trimmed)
        if converted and (commas or (plain.all() and spelling.decimal == ".")):
            return ()
        if spelling.decimal == "." and not numbers.is_number(trimmed.filter(~plain), ".").any():
            return ("frame[name] = pd.to_numeric(frame[name], errors='coerce')",)
        return _dressed_number_step(trimmed, spelling.decimal)

    gaps = sorted(set(trimmed.filter(_is_in(trimmed, spelling.missing)).to_pylist()))
    if spelling.kind == Kind.FLAG and len(values) - len(gaps) > 2:
        words = dict.fromkeys((*YES, "1"), "yes") | dict.fromkeys((*NO, "0"), "no")
        return (f"flags = {words!r}", f"frame[name] = {_TEXT}.str.lower().map(flags)")
    if gaps:
        return (f"frame[name] = {_TEXT}.mask(lambda text: text.isin({gaps!r}))",)
    return () if trimmed.equals(values) else (f"frame[name] = {_TEXT}",)


def _dressed_number_step(values: pa.Array, decimal: str) -> tuple[str, ...]:
    def occurs(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(values, pattern)).as_py())

    noise = f"[{numbers.separators(decimal)})]"
    noise += f"|{numbers.SYMBOLS}" if occurs(numbers.SYMBOLS) else ""
    lines = [f"text = {_TEXT}", f"digits = text.str.replace({noise!r}, '', regex=True)"]
    if occurs("[(−]"):
        lines.append("digits = digits.str.replace('[(−]', '-', regex=True)")
    if decimal == ",":
        lines.append("digits = digits.str.replace(',', '.')")
    lines.append("frame[name] = pd.to_numeric(digits, errors='coerce').astype(float)")
    if occurs("%"):
        lines.append("frame.loc[text.str.contains('%'), name] /= 100")
    return tuple(lines)


def _date_step(spelling: Spelling, text: str) -> tuple[str, ...]:
    first, *others = (
        f"pd.to_datetime(text, format={form!r}, errors='coerce', utc=True)"
        for form in spelling.formats
    )
    fallbacks = (f"frame[name] = frame[name].fillna({parsed})" for parsed in others)
    return (f"text = {text}", f"frame[name] = {first}", *fallbacks)
