"""Match an input's columns to a model's."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ranking.tables.cells.parser import loose_name
from ranking.tables.layout import Layout
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed


def is_headerless(layout: Layout) -> bool:
    return all(re.fullmatch(r"column_\d+", name) for name in layout.features)


def by_name(names: Sequence[str], layout: Layout) -> dict[str, str]:
    """The input's name for each of the model's columns that it has, despite case and spaces."""
    wanted = _known_columns(layout)
    present = set(names)
    found = {name: name for name in wanted if name in present}
    if len(found) == len(wanted):
        return found
    others = defaultdict(list)
    for name in names:
        if name not in found:
            others[loose_name(name)].append(name)
    for name in wanted:
        if name not in found and (matches := others.pop(loose_name(name), None)):
            if len(matches) > 1 and name in layout.features:
                raise InputError(
                    f"The model's column {name!r} could be {listed(matches)}. Remove or rename one."
                )
            found[name] = matches[0]
    return found


def by_position(names: Sequence[str], layout: Layout) -> dict[str, str]:
    """For an input without a header: the training columns, perhaps without the target."""
    columns = list(layout.columns)
    if is_headerless(layout) and not columns:
        columns = [f"column_{n}" for n in range(1, layout.width + 1)]
    features = list(layout.features)
    for order in (columns, [name for name in columns if name != layout.target], features):
        if len(order) == len(names):
            return dict(zip(order, names, strict=True))
    raise InputError(
        f"The rows have no header and {len(names):,} columns, so these cannot be matched to the "
        f"model's. Give a header, or just these columns in this order: {listed(features, 20)}."
    )


def require_columns(needed: Collection[str], found: Collection[str], names: Sequence[str]) -> None:
    if not (absent := [name for name in needed if name not in found]):
        return
    spare = [name for name in names if name not in found]
    near = difflib.get_close_matches(absent[0], spare, n=1)
    hint = f" Is {near[0]!r} meant for {absent[0]!r}?" if near else ""
    if len(absent) == len(needed) and names:
        hint = f" It has {listed(names)}. If a file's first row holds data, set `header` to false."
    raise InputError(
        f"The table lacks {len(absent)} of the columns that the model needs: "
        f"{listed(absent, 20)}. Add or rename them.{hint}"
    )


def _known_columns(layout: Layout) -> list[str]:
    """The features come first, and so have the first pick of loose matches."""
    roles = (layout.target, layout.time_column, layout.group_column)
    return list(dict.fromkeys(filter(None, (*layout.features, *roles, *layout.columns))))
