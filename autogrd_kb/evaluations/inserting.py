"""Insert many evaluations whose values need no conversion and whose ids nobody waits for.

`bulk_create` spends most of its time on model instances and on each field's conversion. For the
starter pack, that would be most of a first start.
"""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from django.db import connection

from autogrd_kb.evaluations.models import Evaluation

ROWS_PER_STATEMENT = 500


def insert_evaluations(rows: Iterable[Mapping[str, Any]]) -> None:
    """A row holds numbers and plain strings by column. What it lacks gets the field's default."""
    fields = [field for field in Evaluation._meta.fields if not field.primary_key]
    defaults = {f.attname: f.get_db_prep_save(f.get_default(), connection) for f in fields}
    values = [tuple({**defaults, **row}.values()) for row in rows]
    size = min(ROWS_PER_STATEMENT, max(1, connection.ops.bulk_batch_size(fields, values)))
    columns = ", ".join(map(connection.ops.quote_name, defaults))
    start = f"INSERT INTO {Evaluation._meta.db_table} ({columns}) VALUES "
    marks = f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        for first in range(0, len(values), size):
            batch = values[first : first + size]
            cursor.execute(start + ", ".join([marks] * len(batch)), list(chain(*batch)))
