"""One row's reasons, as steps from the baseline to its prediction."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from autogrd_kb.portal.charts.plot import linear_axis


@dataclass(frozen=True)
class WaterfallStep:
    column: str
    cell: str
    effect: float
    start: float  # this and the width are percentages of the chart
    width: float


def waterfall(reasons: Mapping[str, Any]) -> list[WaterfallStep]:
    steps = [(column, cell_text(cell), effect) for column, cell, effect in reasons["columns"]]
    if reasons["others"]:
        steps.append(("All other columns", "", reasons["others"]))
    totals = list(accumulate((effect for *_, effect in steps), initial=reasons["baseline"]))
    places = map(linear_axis("", totals, None).position, totals)
    return [
        WaterfallStep(*step, min(ends), max(round(max(ends) - min(ends), 2), 0.3))
        for step, ends in zip(steps, pairwise(places), strict=True)
    ]


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 1e5 <= abs(cell) < 1e15 else f"{cell:.5g}"
    return "empty" if cell is None else str(cell).removesuffix(" 00:00:00")
