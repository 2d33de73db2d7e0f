"""Guess which column is the target, from the columns' names and shapes."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.table import Column, ColumnType

_SAYS_TARGET = re.compile(r"(.* )?(target|label|outcome)( .*)?|y|response|class|binary class")
_OUTCOME = re.compile(
    r"\b(surviv(ed|al)|churn(ed)?|default(ed)?|fraud(ulent)?|spam|cancell?ed|attrition|exited|died"
    r"|death|converted|clicked|purchased|subscribed|approved|admitted|readmitted|failure|diagnosis"
    r"|disease|sentiment|species|variety|result)\b"
)
_QUANTITY = re.compile(
    r"\b(price|quality|rating|score|sales|revenue|charges|cost|salary|income|value|demand|status)$"
)
_ATTRIBUTE = re.compile(r"\b(sex|gender|country|region|city|state|year|month|day|name|weight)\b")
_FEW_VALUES = 20


def suggest_target(columns: Sequence[Column], sample: Mapping[str, pa.Array]) -> str | None:
    """None unless one column stands out: it is better to ask than to predict the wrong thing."""
    usable = [
        c for c in columns if not c.ignored and c.type not in (ColumnType.DATE, ColumnType.TEXT)
    ]
    points = {}
    for column in usable:
        words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", column.name)).lower()
        is_last = column is usable[-1]
        if words == "y" and {"x", "X"} & set(sample) and not is_last:  # a coordinate
            words = ""
        name = 5 if _SAYS_TARGET.fullmatch(words) else 3 if _OUTCOME.search(words) else 0
        name = name or bool(_QUANTITY.search(words)) - 2 * bool(_ATTRIBUTE.search(words))
        place = 1 + _stands_apart(sample[column.name], usable[:-1]) if is_last else 0
        points[column.name] = name + place - (column.missing > 0)
    best, second, *_ = [*sorted(points.values(), reverse=True), 0, 0]
    return max(points, key=points.__getitem__) if best >= 2 and best > second else None


def _stands_apart(cells: pa.Array, others: Sequence[Column]) -> bool:
    """Whether it has two values, or is the only column of classes among numbers."""
    values = pc.count_distinct(cells).as_py()
    among_numbers = all(column.type == ColumnType.NUMERIC for column in others)
    return not others or values == 2 or (values <= _FEW_VALUES and among_numbers)
