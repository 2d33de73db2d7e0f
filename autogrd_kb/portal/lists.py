"""A list reaches people a page at a time, or whole as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import chain
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from autogrd_kb.batches import in_batches

PAGE_SIZE = 25
_CHUNK = 1 << 16
_FORMULA_MARKS = ("=", "+", "-", "@")


def paged(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def ids_in(query: QueryDict, name: str) -> list[int]:
    """What could not be a row's id is left out."""
    return [int(text) for text in query.getlist(name) if text.isdecimal() and len(text) <= 18]


def wanted_export(request: HttpRequest) -> str:
    """Which of the page's lists was asked for as CSV, if any."""
    return request.GET.get("csv", "")


def export(name: str, header: Iterable[str], rows: Iterable[Iterable]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)}.csv")
    return StreamingHttpResponse(
        _chunks(chain([header], rows)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def export_query(name: str, rows: QuerySet, columns: Sequence[str]) -> StreamingHttpResponse:
    """A column is a field, or a path to one. `owner__username` is headed `owner`."""
    header = [column.partition("__")[0] for column in columns]
    return export(name, header, in_batches(rows.values_list(*columns)))


def export_records(
    name: str, kind: type, rows: Iterable[object], renamed: Mapping[str, str | None] | None = None
) -> StreamingHttpResponse:
    """A column for each field of the dataclass `kind`, but for those renamed to None."""
    headed = {field.name: field.name for field in fields(kind)} | dict(renamed or {})
    header = {field: title for field, title in headed.items() if title}
    return export(name, header.values(), ([getattr(row, f) for f in header] for row in rows))


def _chunks(rows: Iterable[Iterable]) -> Iterator[str]:
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(map(_cell, row))
        if text.tell() > _CHUNK:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_MARKS):
        return f"'{value}"  # a spreadsheet would run it
    return value
