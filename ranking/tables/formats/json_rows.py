"""JSON Lines, and JSON documents in the shapes that pandas writes.

Arrow's reader refuses a field whose type changes from row to row, which real logs are full of.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from ranking.tables.cells.spelling import text_of
from ranking.tables.formats import code
from ranking.tables.formats.encoding import Text
from ranking.tables.formats.raw import RawTable, batch_rows, name_columns
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

# After any comments, the start of a document; or a line that holds an object, under any title.
START = re.compile(
    r"""(?:\s*+(?://|#).*+)*+\s*(?:\{\s*["}]|\[\s*[\[{\]])"""
    r"""|(?:.*+\n){1,100}?\{ *"[^"\n]+" *:.*\},?\r?(?:\n|$)"""
)
_COMMENTS = ("//", "#")

# A document is parsed whole, into objects several times its size.
_DOCUMENT_SHARE_OF_LIMIT = 8

Record = dict[str, Any]


def open_json(text: Text, limits: Limits) -> RawTable:
    rows: list[Any] | None = None
    if _is_json_lines(text):
        reading = ["    data = [json.loads(s) for s in file if s.lstrip().startswith('{')]"]
        expression = "pd.json_normalize(data)"
    else:
        if text.path.stat().st_size * _DOCUMENT_SHARE_OF_LIMIT > limits.bytes:
            raise InputError(
                "The JSON document is too large to read in one piece. Write it as JSON Lines, or "
                "raise AUTOGRD_MAX_BYTES."
            )
        with text.open() as stream:
            rows, expression = _rows_of(_parse(stream.read(), 1), "data")
        reading = ["    data = json.load(file)"]

    def records() -> Iterator[tuple[int, Record]]:
        lines = ((number, _parse(line, number)) for number, line in _lines(text))
        return ((n, _flat(row, n)) for n, row in (lines if rows is None else enumerate(rows, 1)))

    kinds: dict[str, set[type]] = defaultdict(set)
    for count, (_, record) in enumerate(records(), 1):
        for key, value in record.items():
            kinds[key].add(str if type(value) is int and abs(value) >= 2**63 else type(value))
        limits.check_columns(len(kinds))
        limits.check_bytes(count * len(kinds))
    if not kinds:
        raise InputError("The JSON is empty: it holds no rows with values.")
    names, unnamed, notes = name_columns([_valid(key) for key in kinds])

    def batches() -> Iterator[pa.RecordBatch]:
        stream = records()
        while chunk := [record for _, record in islice(stream, batch_rows(len(names)) // 4)]:
            columns = [_column([row.get(key) for row in chunk], kinds[key]) for key in kinds]
            yield pa.record_batch(columns, names=names)

    def loader(name: str, _: Sequence[str]) -> str:
        imports, stream = code.text_file(text, name)
        opening = [*imports, "import json", f"with {stream} as file:"]
        return "\n".join([*opening, *reading, f"frame = {expression}"])

    return RawTable(
        names=names,
        batches=batches,
        how=f"{'JSON Lines' if rows is None else 'JSON'}, {text.encoding}",
        loader=loader,
        unnamed=unnamed,
        notes=text.notes + notes,
        line_numbers=(lambda: (line for line, _ in _lines(text))) if rows is None else None,
    )


def _is_json_lines(text: Text) -> bool:
    first, *more = (line for _, line in islice(_lines(text), 2))
    return bool(more) and first[0] != "[" and (first.endswith("}") or more[0][0] == "{")


def _lines(text: Text) -> Iterator[tuple[int, str]]:
    with text.open() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if line and not line.startswith(_COMMENTS):
                yield number, line


def _parse(source: str, first_line: int) -> Any:
    try:
        return json.loads(source)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise InputError(
            f"The JSON on line {line} is truncated or damaged "
            f"({getattr(error, 'msg', 'too deep or too long')}). Correct it, or export it again."
        ) from None


def _rows_of(data: Any, at: str) -> tuple[list[Any], str]:
    """A document's rows, and pandas code that makes a frame of them, given the code `at` for it."""
    if isinstance(data, list):
        return data, f"pd.json_normalize({at})"
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    if {"columns", "data"} <= set(lists) and all(
        isinstance(row, list) and len(row) == len(data["columns"]) for row in data["data"]
    ):
        rows = [dict(zip(map(str, data["columns"]), row, strict=True)) for row in data["data"]]
        return rows, f"pd.DataFrame({at}['data'], columns=map(str, {at}['columns']))"
    if len(lists) == len(data) > 1 and len(set(map(len, lists.values()))) == 1:
        rows = [dict(zip(data, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        return rows, f"pd.DataFrame({at})"
    nested = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    only = next(iter(data.values())) if len(data) == 1 else None
    if isinstance(only, dict) and any(isinstance(value, list) for value in only.values()):
        nested = list(data)
    if len(nested) == 1:
        return _rows_of(data[nested[0]], f"{at}[{nested[0]!r}]")
    if data and all(isinstance(value, dict) for value in data.values()):
        labels = list(dict.fromkeys(label for column in data.values() for label in column))
        if all(map(str.isdigit, data)) and not all(map(str.isdigit, labels)):
            return list(data.values()), f"pd.json_normalize(list({at}.values()))"
        rows = [{key: column.get(label) for key, column in data.items()} for label in labels]
        if all(map(str.isdigit, labels)):
            return rows, f"pd.DataFrame({at}).reset_index(drop=True)"
        rows = [{"": label, **row} for label, row in zip(labels, rows, strict=True)]
        return rows, f"pd.DataFrame({at}).rename_axis('').reset_index()"
    return [data], f"pd.json_normalize({at})"


def _flat(record: Any, number: int, prefix: str = "") -> Record:
    """Nested objects become columns such as `address.city`."""
    if not isinstance(record, dict):
        raise InputError(
            f"Row {number} of the JSON is not an object. Write each row as "
            '{"column": value, ...}.'
        )
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 20:
            flat |= _flat(value, number, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _column(values: list[Any], kinds: set[type]) -> pa.Array:
    kinds = kinds - {type(None)}
    if kinds == {bool}:
        return pa.array(values, pa.bool_())
    if kinds == {int}:
        return pa.array(values, pa.int64())
    if kinds and kinds <= {int, float}:
        return pa.array([None if v is None else float(v) for v in values], pa.float64())
    cells = [text_of(v) if isinstance(v, str | list) else json.dumps(v) for v in values]
    return pa.array([*map(_valid, cells)], pa.string(), mask=[v is None for v in values])


def _valid(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
