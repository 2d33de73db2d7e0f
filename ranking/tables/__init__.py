"""Read tables as people really have them. docs/tables.md says what is read, and how."""

from ranking.tables.formats import is_small, sheet_names
from ranking.tables.index import IndexEntry, read_index
from ranking.tables.inspection import Inspection, inspect_table
from ranking.tables.layout import READER_VERSION
from ranking.tables.new_rows import Piece, read_new_rows
from ranking.tables.read import read_table
from ranking.tables.table import Column, ColumnType, Layout, ReadOptions, Table

__all__ = [
    "READER_VERSION",
    "Column",
    "ColumnType",
    "IndexEntry",
    "Inspection",
    "Layout",
    "Piece",
    "ReadOptions",
    "Table",
    "inspect_table",
    "is_small",
    "read_index",
    "read_new_rows",
    "read_table",
    "sheet_names",
]
