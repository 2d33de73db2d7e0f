"""Scores in a row: a group's champions over its snapshots, and two entries over their folds."""

import math
from collections.abc import Iterable, Mapping, Sequence

from django.urls import reverse

from autogrd_kb.evaluations.champions import BestResult
from autogrd_kb.portal.charts.plot import Axis, Plot, Point, linear_axis, short_number

_MAX_TICKS = 12


def span(scores: Iterable[float | None]) -> tuple[float, float]:
    """The scale on which a leaderboard's intervals are drawn."""
    known = [score for score in scores if score is not None]
    return min(known, default=0), max(known, default=0)


def history_plot(champions: Sequence[BestResult], families: Mapping[int, str]) -> Plot:
    """`champions` come oldest first, and `families` are by evaluation."""
    points, whiskers = [], []
    for number, each in enumerate(champions, start=1):
        best = each.standing
        assert best.value is not None and best.evaluation, "a champion has a stored score"
        style = f"f-{families.get(best.evaluation, 'none')}"
        title = f"{each.dataset}: {best.algorithm}, {best.value:.4g}"
        address = reverse("portal:result", args=[best.evaluation])
        points.append(Point(number, best.value, title, style, address, strong=True))
        if best.low is not None and best.high is not None:
            whiskers.append((style, [Point(number, best.low), Point(number, best.high)]))
    heights = [point.y for point in points] + [end.y for _, ends in whiskers for end in ends]
    plot = Plot(
        "The best score on each snapshot. A table follows.",
        numbered_axis("Snapshot", len(points)),
        linear_axis(champions[0].metric.label, heights, short_number),
    )
    plot.add_line("guide", points)
    for style, ends in whiskers:
        plot.add_line(f"whisker {style}", ends)
    plot.add_points(points)
    return plot


def folds_plot(metric: str, folds: Mapping[str, Sequence[float]]) -> Plot:
    """`folds` has each entry's scores, and the first is drawn strongest."""
    plot = Plot(
        "Each entry's score on each fold. A table follows.",
        numbered_axis("Fold", max(map(len, folds.values()))),
        linear_axis(metric, (score for own in folds.values() for score in own), short_number),
    )
    for style, (name, scores) in zip(("series-0", "series-2"), folds.items(), strict=False):
        points = [
            Point(fold, score, f"{name}, fold {fold}: {score:.4g}", style)
            for fold, score in enumerate(scores, start=1)
        ]
        plot.add_line(style, points)
        plot.add_points(points)
    return plot


def numbered_axis(title: str, count: int) -> Axis:
    numbers = range(1, count + 1, math.ceil(count / _MAX_TICKS))
    return Axis(title, 0.6, count + 0.4, {number: str(number) for number in numbers})
