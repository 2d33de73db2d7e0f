"""Points and lines on two axes.

Positions are percentages of the plot, so that it fits any width while its text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

_MARGIN = 0.04  # of an axis, on either side of the data
_TICKS = 5
# A label's room, in percent of a plot of the usual size.
_LETTER_WIDTH, _LINE_HEIGHT = 1.35, 4.6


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
    low, high = _padded(list(values))
    rough = (high - low) / _TICKS
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(title, low, high, {tick: text(tick) for tick in ticks} if text else {})


def log_axis(title: str, values: Iterable[float], text: Callable[[float], str]) -> Axis:
    low, high = _padded([math.log10(value) for value in values])
    steps = (1, 2, 5) if high - low < 1.7 else (1,)
    ticks = [step * 10.0**n for n in range(math.floor(low), math.ceil(high)) for step in steps]
    inside = {tick: text(tick) for tick in ticks if low <= math.log10(tick) <= high}
    return Axis(title, low, high, inside, logarithmic=True)


def _padded(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = _MARGIN * (high - low) if high - low > 1e-9 else 0.5
    return low - margin, high + margin


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str
    style: str  # the class that colours it
    url: str = ""
    label: str = ""
    strong: bool = False

    @property
    def label_on_left(self) -> bool:
        return self.x > 65


@dataclass(frozen=True)
class Line:
    style: str
    segments: list[tuple[Point, Point]]


@dataclass
class Plot:
    description: str
    x: Axis
    y: Axis
    points: list[Point] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def add_points(self, points: Iterable[Point]) -> None:
        """Where labels would collide, the earlier point keeps its own."""
        labelled: list[Point] = []
        for point in map(self._placed, points):
            if point.label and not any(_collide(point, other) for other in labelled):
                labelled.append(point)
                self.points.append(point)
            else:
                self.points.append(replace(point, label=""))

    def add_line(self, style: str, points: Iterable[Point]) -> None:
        self.lines.append(Line(style, list(pairwise(map(self._placed, points)))))

    def y_ticks(self) -> list[tuple[float, str]]:
        return [(round(100 - position, 2), text) for position, text in self.y.placed_ticks()]

    def _placed(self, point: Point) -> Point:
        return replace(
            point, x=self.x.position(point.x), y=round(100 - self.y.position(point.y), 2)
        )


def _collide(one: Point, other: Point) -> bool:
    (start, end), (other_start, other_end) = _span(one), _span(other)
    return abs(one.y - other.y) < _LINE_HEIGHT and start < other_end and other_start < end


def _span(point: Point) -> tuple[float, float]:
    width = _LETTER_WIDTH * (len(point.label) + 2)
    return (point.x - width, point.x) if point.label_on_left else (point.x, point.x + width)
