"""Make `icontains` and `iexact` ignore the case of every letter. SQLite's LIKE knows only ASCII."""

import unicodedata
from typing import Any

from django.db.backends.signals import connection_created
from django.db.models import CharField, Func, TextField, lookups


def ignore_case_beyond_ascii() -> None:
    connection_created.connect(_add_function)
    for field in (CharField, TextField):
        field.register_lookup(_FoldedContains)
        field.register_lookup(_FoldedExact)


def _fold(text: str | None) -> str | None:
    """A file's name from macOS, for one, spells "Ö" as two characters."""
    return text and unicodedata.normalize("NFC", text.casefold())


def _add_function(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("fold", 1, _fold, deterministic=True)


class _FoldedLookup(lookups.Lookup):
    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        lookup: lookups.Lookup = self
        if isinstance(self.rhs, str) and not self.rhs.isascii():  # or LIKE is right, and quicker
            lookup = type(self)(Func(self.lhs, function="fold"), _fold(self.rhs))
        return lookup.as_sql(compiler, connection)


class _FoldedContains(_FoldedLookup, lookups.IContains):
    pass


class _FoldedExact(_FoldedLookup, lookups.IExact):
    pass
