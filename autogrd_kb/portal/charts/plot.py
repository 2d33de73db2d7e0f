"""Points and lines on two axes.

Positions are percentages of the plot, so that it fits any width while its text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from autogrd_kb.portal.charts.labels import Side, place_labels

_MARGIN = 0.04  # of an axis, on either side of the data
_LOG_MARGIN = 0.16  # leaves room for the names of the quickest and the slowest
_TICKS, _FEWEST_TICKS = 7, 4
_LOG_STEPS = [(1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)]  # the sparsest that will do is used


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]
    logarithmic: bool = False

    def position(self, value: float) -> float:
        scaled = math.log10(value) if self.logarithmic else value
        return round(100 * (scaled - self.low) / (self.high - self.low), 2)

    def placed_ticks(self) -> list[tuple[float, str]]:
        return [(self.position(value), text) for value, text in self.ticks.items()]


def linear_axis(title: str, values: Iterable[float], text: Callable[[float], str] | None) -> Axis:
    """With no `text`, the axis has no ticks."""
    low, high = _padded(list(values), _MARGIN)
    rough = (high - low) / _TICKS
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(title, low, high, {tick: text(tick) for tick in ticks} if text else {})


def log_axis(title: str, values: Iterable[float], text: Callable[[float], str]) -> Axis:
    """It spans a factor of ten at least, so that there are always ticks to read it by."""
    low, high = _padded([math.log10(value) for value in values], _LOG_MARGIN)
    lacking = max(1 - (high - low), 0)
    low, high = low - lacking / 2, high + lacking / 2
    for steps in _LOG_STEPS:
        ticks = [step * 10.0**n for n in range(math.floor(low), math.ceil(high)) for step in steps]
        inside = {tick: text(tick) for tick in ticks if low <= math.log10(tick) <= high}
        if len(inside) >= _FEWEST_TICKS:
            break
    return Axis(title, low, high, inside, logarithmic=True)


def short_number(value: float) -> str:
    """For a tick, where there is room for about six characters."""
    for suffix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= 10 * size:
            return f"{value / size:.5g}{suffix}"
    return f"{value:.5g}"


def _padded(values: Sequence[float], share: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = share * (high - low) if high - low > 1e-9 else 0.5
    return low - margin, high + margin


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str = ""
    style: str = ""  # the class that colours it
    url: str = ""
    label: str = ""
    strong: bool = False
    side: Side | None = None  # of its label


@dataclass(frozen=True)
class PlotLine:
    style: str
    segments: list[tuple[Point, Point]]


@dataclass
class Plot:
    description: str
    x: Axis
    y: Axis
    points: list[Point] = field(default_factory=list)
    lines: list[PlotLine] = field(default_factory=list)

    def add_points(self, points: Iterable[Point]) -> None:
        """Where labels would collide, the earlier point keeps its own."""
        placed = list(map(self._placed, points))
        sides = place_labels([(point.x, point.y, point.label) for point in placed])
        for point, side in zip(placed, sides, strict=True):
            self.points.append(replace(point, side=side) if side else point)

    def add_line(self, style: str, points: Iterable[Point]) -> None:
        self.lines.append(PlotLine(style, list(pairwise(map(self._placed, points)))))

    def y_ticks(self) -> list[tuple[float, str]]:
        return [(round(100 - position, 2), text) for position, text in self.y.placed_ticks()]

    def _placed(self, point: Point) -> Point:
        return replace(
            point, x=self.x.position(point.x), y=round(100 - self.y.position(point.y), 2)
        )
