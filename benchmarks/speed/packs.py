"""A knowledge base many times the size of the starter pack."""

from dataclasses import replace

from ranking.starter.pack import Pack, load_pack


def starter_pack_times(copies: int) -> Pack:
    """Each further copy of a table has a name and a group of its own."""
    pack = load_pack()
    more = (
        replace(table, name=f"{table.name} {copy}", group=f"{table.group} {copy}")
        for copy in range(2, copies + 1)
        for table in pack.tables
    )
    return Pack(f"{pack.version} × {copies}", (*pack.tables, *more))
