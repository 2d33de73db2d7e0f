"""Tell a table's format from its content, and open it as a `Source`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ranking.limits import Limits
from ranking.tables.formats.delimited import open_delimited
from ranking.tables.formats.encoding import decode
from ranking.tables.formats.frame import open_frame
from ranking.tables.formats.packing import unpack
from ranking.tables.source import Source
from ranking.tables.table import ReadOptions

Readable = str | os.PathLike[str] | Any  # a path, or a pandas, Polars or Arrow frame


def file_name(source: Readable) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else ""


@contextmanager
def open_source(source: Readable, options: ReadOptions, limits: Limits) -> Iterator[Source]:
    if not isinstance(source, str | os.PathLike):
        yield open_frame(source, limits)
        return
    with TemporaryDirectory(prefix="autogrd-") as scratch:
        file = unpack(Path(source), Path(scratch), limits)
        yield open_delimited(decode(file, options.encoding, Path(scratch)), options, limits)
