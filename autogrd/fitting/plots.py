"""A report's plots, as SVG that takes the notebook's colours and needs no plotting library."""

from collections.abc import Iterator, Sequence
from html import escape

from autogrd import text
from autogrd.display import html_table
from ranking.fitting.report import FitReport

_SIDE, _MARGIN, _LINE = 200, 60, 20
_LABEL_WIDTH, _LABEL_LENGTH = 150, 22
_MAX_BARS = _MOST_CLASSES = 10
_INK = "#3b7dd8"


def figures(report: FitReport) -> Iterator[str]:
    if report.importance:
        yield _figure(f"Loss of {report.metric} if a column is shuffled", _bars(report.importance))
    if report.residuals:
        yield _figure("Held-out rows", _scatter(report.residuals, "predicted", "actual", 2))
    if report.calibration:
        points = [(predicted, observed) for predicted, observed, _ in report.calibration]
        yield _figure("Calibration", _scatter(points, "predicted probability", "observed", 4))
    if 0 < len(report.confusion) <= _MOST_CLASSES:
        rows = [
            [name, *map(str, row)]
            for name, row in zip(report.classes, report.confusion, strict=True)
        ]
        yield _figure("Held-out rows", html_table(["True \\ predicted", *report.classes], rows))


def _figure(caption: str, content: str) -> str:
    return (
        f'<figure style="margin:1em 0"><figcaption>{escape(caption)}</figcaption>{content}</figure>'
    )


def _svg(width: int, height: int, shapes: Sequence[str]) -> str:
    style = 'font-size="11" fill="currentColor" role="img"'
    return f'<svg width="{width}" height="{height}" {style}>{"".join(shapes)}</svg>'


def _text(x: float, y: float, words: str, anchor: str = "end") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _bars(values: Sequence[tuple[str, float]]) -> str:
    shapes, longest = [], max(values[0][1], 1e-300)
    for place, (name, value) in enumerate(shown := values[:_MAX_BARS]):
        top, length = place * _LINE + 4, _SIDE * max(value, 0) / longest
        shapes += [
            _text(_LABEL_WIDTH - 6, top + 11, name[:_LABEL_LENGTH]),
            f'<rect x="{_LABEL_WIDTH}" y="{top}" width="{length:.0f}" height="14" fill="{_INK}"/>',
            _text(_LABEL_WIDTH + length + 4, top + 11, text.number(value), "start"),
        ]
    return _svg(_LABEL_WIDTH + _SIDE + _MARGIN, len(shown) * _LINE + 8, shapes)


def _scatter(points: Sequence[tuple[float, float]], across: str, up: str, radius: int) -> str:
    """Both axes have one scale, so a perfect model lies on the diagonal."""
    low, high = min(map(min, points)), max(map(max, points))
    scale, right, bottom = _SIDE / (high - low or 1), _MARGIN + _SIDE, _LINE + _SIDE
    shapes = [
        f'<path d="M{_MARGIN} {_LINE}V{bottom}H{right}M{_MARGIN} {bottom}L{right} {_LINE}" '
        'fill="none" stroke="currentColor" opacity="0.4"/>',
        _text(_MARGIN - 4, _LINE + 8, text.number(high)),
        _text(_MARGIN - 4, bottom, text.number(low)),
        _text(_MARGIN - 4, bottom - _SIDE / 2, up),
        _text(_MARGIN + _SIDE / 2, bottom + 16, across, "middle"),
    ]
    for x, y in points:
        centre = f'cx="{_MARGIN + (x - low) * scale:.0f}" cy="{bottom - (y - low) * scale:.0f}"'
        shapes.append(f'<circle {centre} r="{radius}" fill="{_INK}" opacity="0.6"/>')
    return _svg(right + 8, bottom + _LINE, shapes)
