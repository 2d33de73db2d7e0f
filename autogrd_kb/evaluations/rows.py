"""Many rows at once, as plain tuples. Model instances would cost more than the database does."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from boltons.iterutils import chunked_iter
from django.db import connection
from django.db.models import Model, QuerySet

VARIABLES = 30_000  # in one statement: SQLite may allow only 32,766
_BULK_ROWS = 500

Rows = TypeVar("Rows", bound=QuerySet)


class EvaluationRow(NamedTuple):
    """A checked result, as the columns of its evaluation."""

    dataset_id: int
    metric_id: int
    algorithm_id: int
    board: int
    trial: int | None
    value: float | None
    status: str
    params: str
    folds: str
    protocol: str
    key: str
    error: str
    fit_seconds: float | None
    rows: int | None
    url: str
    tags: str
    note: str
    supersedes_id: int | None
    seed: int | None
    raw_columns: bool
    submitter_id: int | None
    first_version: int | None = None


def insert(
    model: type[Model], columns: Sequence[str], rows: Sequence[tuple], **shared: Any
) -> list[int]:
    """Returns the new ids, in order. The other columns take `shared`, or their defaults."""
    others = {
        field.attname: field.get_db_prep_save(
            shared.get(field.attname, field.get_default()), connection
        )
        for field in model._meta.concrete_fields
        if field.attname not in columns and not field.primary_key
    }
    names = ", ".join(map(connection.ops.quote_name, [*columns, *others]))
    width, tail = len(columns) + len(others), tuple(others.values())
    marks = f"({', '.join(['%s'] * width)})"
    ids: list[int] = []
    with connection.cursor() as cursor:
        for batch in chunked_iter(rows, VARIABLES // 4 // width):
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({names}) "
                f"VALUES {', '.join([marks] * len(batch))} RETURNING {model._meta.pk.column}",
                list(chain.from_iterable(row + tail for row in batch)),
            )
            ids += sorted(pk for (pk,) in cursor.fetchall())
        if connection.vendor == "postgresql" and len(rows) >= _BULK_ROWS:
            # A connection keeps its plans for checking foreign keys. One that was made while a
            # table was small scans all of it for each new row.
            cursor.execute("DISCARD PLANS")
    return ids


def in_parts(rows: Rows, field: str, values: Collection[Any]) -> Iterator[Rows]:
    """The rows whose `field` is among any number of `values`, a statement's worth at a time."""
    for part in chunked_iter(values, VARIABLES):
        yield rows.filter(**{f"{field}__in": part})


def select(rows: QuerySet, field: str, values: Collection[Any]) -> Iterator[Any]:
    return chain.from_iterable(in_parts(rows.order_by(), field, values))
