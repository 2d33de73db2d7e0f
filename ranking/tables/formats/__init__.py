"""Tell a table's format from its content, and open it as a `RawTable`.

To add a format, write a module whose `open_…` function returns a `RawTable`, and recognise it here.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ranking.tables.formats import arff, delimited, excel, frame, json_rows, parquet
from ranking.tables.formats.encoding import decode
from ranking.tables.formats.packing import CHUNK, File, unpack
from ranking.tables.formats.raw import RawTable
from ranking.tables.table import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

Readable = str | os.PathLike[str] | Any  # a path, or a pandas, Polars or Arrow frame

_NOT_TABLES = {
    r"(?i)\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    r"%PDF-": "a PDF",
    r"version https://git-lfs": "a Git LFS pointer",
}


def check_options(options: ReadOptions) -> None:
    if options.decimal not in (None, "", ".", ","):
        raise InputError(f"{options.decimal!r} is not a decimal mark. Use '.' or ','.")


@contextmanager
def open_table(source: Readable, options: ReadOptions, limits: Limits) -> Iterator[RawTable]:
    check_options(options)
    if isinstance(source, str | os.PathLike):
        with TemporaryDirectory(prefix="autogrd-") as scratch:
            yield _open_file(Path(source), options, limits, Path(scratch))
    else:
        yield frame.open_frame(source, limits)


def is_small(path: str | os.PathLike[str], most_bytes: int) -> bool:
    """Whether the file unpacks to no more than that. A faulty one is small: reading says why."""
    try:
        with open_table(path, ReadOptions(), Limits(bytes=most_bytes)) as raw:
            for _ in raw.batches() if raw.how == "Parquet" else ():  # its text is measured as read
                pass
    except InputError as error:
        return "AUTOGRD_MAX_BYTES" not in str(error)
    return True


def sheet_names(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """A workbook's visible sheets. Any other file has none."""
    with suppress(InputError, OSError), Path(path).open("rb") as stream:
        if (start := stream.read(4)) in excel.MAGIC:
            return excel.list_sheets(File(Path(path), start), Limits.from_environment())
    return ()


def _open_file(path: Path, options: ReadOptions, limits: Limits, scratch: Path) -> RawTable:
    file = unpack(path, scratch, limits)
    if file.start.startswith(parquet.MAGIC):
        return parquet.open_parquet(file, limits)
    if file.start.startswith(excel.MAGIC):
        return excel.open_excel(file, options, limits)

    text = decode(file, options.encoding, scratch)
    with text.open() as stream:
        start = stream.read(CHUNK)
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, start):
            raise InputError(
                f"The file is {what}, not a table. Download or export the data itself."
            )
    if arff.START.match(start):
        return arff.open_arff(text, limits)
    if json_rows.START.match(start):
        return json_rows.open_json(text, limits)
    return delimited.open_delimited(text, options, limits)
