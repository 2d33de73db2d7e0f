"""CSV and its relatives.

Arrow parses what it can. Python's `csv` parses the dialects that Arrow lacks, and goes over a
file that Arrow refuses, because it knows line numbers.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from ranking.tables.cells.numbers import NUMBER
from ranking.tables.cells.parser import loose_name
from ranking.tables.formats import code
from ranking.tables.formats.dialect import DELIMITERS, LONGEST_ROW, SPACES, Dialect, find_dialect
from ranking.tables.formats.encoding import Text
from ranking.tables.formats.header import HEAD_ROWS, Heading, filled, find_heading
from ranking.tables.formats.packing import CHUNK
from ranking.tables.formats.raw import RawTable, batch_rows, text_batch
from ranking.tables.table import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.words import counted

_HEAD_BYTES = 256 * 2**10
_FEWEST_HEAD_LINES = 20


def open_delimited(text: Text, options: ReadOptions, limits: Limits) -> RawTable:
    lines = _head(text)
    delimiter, skipped = options.delimiter, 0
    if lines and (stated := re.fullmatch(r'"?sep=(.)"?[,;\t]*[\r\n]*', lines[0], re.IGNORECASE)):
        delimiter, skipped = delimiter or stated[1], 1
    elif lines and loose_name(lines[0].strip().strip('"')) == loose_name(options.target or "\0"):
        # One column, perhaps of prose, or of numbers whose commas need no quotes.
        numbers = (
            any(form.match(line.strip() or "0") for form in NUMBER.values()) for line in lines[1:]
        )
        delimiter = delimiter or ("|" if all(numbers) else ",")
    head = "".join(lines[skipped:])
    dialect = find_dialect(head, delimiter)

    rows, ends = dialect.first_rows(head)
    if not any(map(filled, rows)):
        raise InputError("The file is empty, but for blanks. Check that it was saved in full.")
    limits.check_columns(max(map(len, rows)))
    heading = find_heading(rows, options)
    file = _File(text, dialect, heading.names, skipped + ends[heading.first_row])
    if heading.header and ends[heading.first_row] - ends[heading.first_row - 1] > 1:
        _File(text, dialect, heading.names, skipped + ends[heading.first_row - 1]).check_quotes()

    mark = DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))
    return RawTable(
        names=heading.names,
        batches=file.batches,
        how=f"text separated by {mark}, {text.encoding}, {'a' if heading.header else 'no'} header",
        loader=partial(_loader, file, heading, skipped + heading.first_row),
        untyped=True,
        header=heading.header,
        unnamed=heading.unnamed,
        likely_decimal="," if dialect.delimiter == ";" else ".",
        notes=text.notes + heading.notes,
        line_numbers=lambda: (line for line, _ in file.records()),
    )


def _head(text: Text) -> list[str]:
    lines: list[str] = []
    size = 0
    with text.open() as stream:
        while len(lines) < 5 * HEAD_ROWS and (line := stream.readline(LONGEST_ROW)):
            if len(line) == LONGEST_ROW:
                raise InputError(
                    f"Line {len(lines) + 1} is over {LONGEST_ROW // 2**20} MB long, so this is not "
                    "a table with a row on each line. Export it as CSV or Parquet."
                )
            lines.append(line)
            size += len(line)
            if size > _HEAD_BYTES and (len(lines) >= _FEWEST_HEAD_LINES or size > LONGEST_ROW / 4):
                break
    return lines


@dataclass
class _File:
    text: Text
    dialect: Dialect
    names: tuple[str, ...]
    skipped_lines: int
    quotes_checked: bool = False
    overlong_rows: bool = False  # some end in more delimiters than they need

    def batches(self) -> Iterator[pa.RecordBatch]:
        done = 0
        if self.dialect.delimiter != SPACES and not self.dialect.padded:
            try:
                for batch in self._arrow_batches():
                    if not self.quotes_checked and any(map(_has_line_break, batch.columns)):
                        self.check_quotes()
                    done += len(batch)
                    yield batch
            except pa.ArrowInvalid:
                pass
            else:
                if self._may_end_in_a_quote():
                    self.check_quotes()
                return
        self.check_quotes()
        rows = (row for _, row in islice(self.records(), done, None))
        while chunk := list(islice(rows, batch_rows(len(self.names)) // 4)):
            yield text_batch(chunk, self.names)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line on which it starts."""
        width = len(self.names)
        with self.text.open() as stream:
            reader = self.dialect.reader(islice(stream, self.skipped_lines, None))
            end = self.skipped_lines
            for row in reader:
                line, end = end + 1, self.skipped_lines + reader.line_num
                if len(row) == width:
                    yield line, row
                elif len(row) > width and not filled(row[width:]):
                    self.overlong_rows = True
                    yield line, row[:width]
                elif filled(row):
                    raise self._ragged(line, len(row), is_last=not stream.read(CHUNK).strip())
                elif len(row) > 1 or width == 1:
                    yield line, [""] * width

    def check_quotes(self) -> None:
        """Refuse a quote that is never closed, which would swallow the rows after it."""
        if self.quotes_checked:
            return
        with self.text.open() as stream:
            reader = self.dialect.reader(islice(stream, self.skipped_lines, None), strict=True)
            while True:
                start = reader.line_num + 1
                try:
                    if next(reader, None) is None:
                        break
                except csv.Error as error:
                    # Text after a closing quote on the same line, as in `"5" nail`, does no harm.
                    if reader.line_num > start or "expected after" not in str(error):
                        raise InputError(
                            f"A quote opened on line {self.skipped_lines + start:,} is not closed: "
                            "the file is truncated, or a cell holds a stray quote. Close or "
                            "remove it."
                        ) from None
        self.quotes_checked = True

    def _arrow_batches(self) -> Iterator[pa.RecordBatch]:
        with self.text.path.open(encoding="utf-8", newline="") as lines:
            offset = sum(len(line.encode()) for line in islice(lines, self.skipped_lines))
        with pa.OSFile(str(self.text.path)) as file:
            yield from pyarrow.csv.open_csv(
                file.get_stream(offset, file.size() - offset),
                pyarrow.csv.ReadOptions(
                    column_names=self.names,
                    use_threads=False,
                    block_size=min(max(4 * CHUNK, 4000 * len(self.names)), 16 * CHUNK),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char=self.dialect.quote,
                    escape_char=self.dialect.escape or False,
                    newlines_in_values=True,
                    ignore_empty_lines=len(self.names) > 1,  # in one column, that is an empty cell
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self.names, pa.string()), check_utf8=False
                ),
            )

    def _may_end_in_a_quote(self) -> bool:
        with self.text.path.open("rb") as stream:
            stream.seek(max(0, self.text.path.stat().st_size - CHUNK))
            last_line = stream.read().splitlines()[-1]
        return last_line.count(self.dialect.quote.encode()) % 2 == 1

    def _ragged(self, line: int, cells: int, is_last: bool) -> InputError:
        width = len(self.names)
        if cells > width:
            remedy = "Put quotes round any cell that holds the delimiter, or remove the extra ones."
        elif is_last:
            remedy = "If the file is truncated, export it again; if that line is a note, remove it."
        else:
            remedy = "Add the missing cells, even if empty, or remove the line."
        return InputError(
            f"The row on line {line} has {counted(cells, 'cell')} where the table has "
            f"{counted(width, 'column')}. {remedy}"
        )


def _loader(
    file: _File, heading: Heading, first_row: int, name: str, verbatim: Sequence[str]
) -> str:
    dialect = file.dialect
    unusual = {
        "sep": (r"\s+" if dialect.delimiter == SPACES else dialect.delimiter, ","),
        "quotechar": (dialect.quote, '"'),
        "escapechar": (dialect.escape, None),
        "skipinitialspace": (dialect.padded, False),
        "encoding": (file.text.encoding, "utf-8"),
    }
    keywords = {key: repr(value) for key, (value, usual) in unusual.items() if value != usual}
    own_names = heading.verbatim and not file.overlong_rows
    if skipped := first_row - own_names:
        keywords["skiprows"] = str(skipped)
    if not own_names:
        keywords["names"] = code.list_of(heading.names, 1)
    if file.overlong_rows:
        keywords["usecols"] = f"range({len(heading.names)})"
    return code.reading("pd.read_csv", file.text.file, name, keywords | code.as_written(verbatim))


def _has_line_break(cells: pa.Array) -> bool:
    data = cells.buffers()[2].to_pybytes()
    return b"\n" in data or b"\r" in data
