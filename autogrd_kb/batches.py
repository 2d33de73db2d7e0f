"""Read many rows in bounded memory, with no server-side cursor.

Such a cursor does not outlive its transaction behind PgBouncer, so the settings switch them off,
and `QuerySet.iterator` then fetches its whole result at once.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet


def in_batches(rows: QuerySet[Any, Any], size: int = 2_000) -> Iterator[Any]:
    """The rows in their order, fetched `size` at a time. Those added meanwhile are left out."""
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        yield from rows.filter(pk__in=keys[start : start + size])
