"""Each of the portal's pages, with ten times the starter pack and with the pack itself."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.api import rows_from
from benchmarks.speed.row import Row


def measure(data: Path) -> Iterator[Row]:
    return rows_from("benchmarks.speed.portal_work")
