"""The columns that join predictions to their rows."""

from collections.abc import Sequence

from ranking.tables.columns.names import find_column, folded
from ranking.tables.columns.types import is_identifier_name
from ranking.tables.layout import Layout
from ranking.tables.new_rows.sources import RowSource


def key_columns(source: RowSource, layout: Layout, keep: Sequence[str]) -> list[str]:
    """The identifiers, then `keep`. A file with neither gets its line numbers."""
    names, counter = source.names, source.counter
    kept = [
        counter
        if counter and folded(wanted) == counter
        else find_column(wanted, names, "column to keep")
        for wanted in (source.found.get(str(each), str(each)) for each in keep)
    ]
    known = {source.found.get(name or "") for name in (*layout.identifiers, layout.group_column)}
    used = {source.found.get(name) for name in (*layout.features, layout.target)}
    named = [name for name in names if is_identifier_name(name)]
    identifiers = [name for name in names if name in known or (name in named and name not in used)]
    if not identifiers:  # a customer's id is a feature where customers come back
        identifiers = [name for name in named if name.lower().endswith("id")]
    keys = list(dict.fromkeys([*identifiers, *kept]))
    # An id that is a feature repeats, and so does not tell the rows apart.
    if counter and not kept and used.issuperset(keys):
        keys.insert(0, counter)
    return keys
