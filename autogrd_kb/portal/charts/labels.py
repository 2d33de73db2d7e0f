"""Where to write a point's name so that it covers no other point or name."""

from collections.abc import Sequence
from dataclasses import dataclass

# Pixels of the smallest plot that carries labels. On a larger one they only move apart.
_WIDTH, _HEIGHT = 670, 304
_LETTER, _ASCENT, _DESCENT, _RADIUS = 6.2, 9, 3, 5
_OVERHANG = 12  # how far a label may stand out of the plot


@dataclass(frozen=True)
class Side:
    """A label's place relative to its point, as SVG's text takes it."""

    dx: int
    dy: int
    anchor: str


@dataclass(frozen=True)
class _Box:
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "_Box") -> bool:
        apart = self.right <= other.left or other.right <= self.left
        return not apart and self.top < other.bottom and other.top < self.bottom


_SIDES = (
    Side(10, 4, "start"),
    Side(-10, 4, "end"),
    Side(-6, 17, "end"),
    Side(0, 19, "middle"),
    Side(0, -10, "middle"),
    Side(6, -9, "start"),
)
_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def place_labels(points: Sequence[tuple[float, float, str]]) -> list[Side | None]:
    """A side for each (x, y, label), in percent of the plot, or None where there is no room.

    Earlier points choose first.
    """
    centres = [(x * _WIDTH / 100, y * _HEIGHT / 100) for x, y, _ in points]
    taken = [_Box(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for x, y in centres]
    chosen: list[Side | None] = []
    for (x, y), (*_, label) in zip(centres, points, strict=True):
        boxes = {side: _box(x, y, label, side) for side in _SIDES} if label else {}
        free = (side for side, box in boxes.items() if _fits(box, taken))
        chosen.append(side := next(free, None))
        if side:
            taken.append(boxes[side])
    return chosen


def _box(x: float, y: float, label: str, side: Side) -> _Box:
    width, baseline = _LETTER * len(label), y + side.dy
    left = x + side.dx - width * _SHARE_BEFORE_ANCHOR[side.anchor]
    return _Box(left, baseline - _ASCENT, left + width, baseline + _DESCENT)


def _fits(box: _Box, taken: Sequence[_Box]) -> bool:
    inside = box.left >= 0 and box.right <= _WIDTH + _OVERHANG and box.bottom <= _HEIGHT
    return inside and not any(map(box.meets, taken))
