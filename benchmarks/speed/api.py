"""The API's costs: a recommendation, a large submission and a refit, at one and ten starter packs.

Requests go through the whole Django stack, with no socket in between.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.apart import empty_knowledge_base
from benchmarks.speed.row import Row


def measure(data: Path) -> Iterator[Row]:
    with empty_knowledge_base() as call:
        yield from call("benchmarks.speed.api_work:all_rows")
