"""Promised against seen, over a group's snapshots."""

from collections.abc import Sequence

from django.urls import reverse

from autogrd_kb.groups.models import SnapshotCheck
from autogrd_kb.portal.charts.plot import Plot, Point, linear_axis, short_number
from autogrd_kb.portal.charts.scores import numbered_axis


def track_record_plot(checks: Sequence[SnapshotCheck]) -> Plot | None:
    """Of the scores in the newest one's metric. `checks` come oldest first."""
    numbered = enumerate(checks, start=1)
    scored = [(n, c, seen) for n, c in numbered if (seen := c.seen) and seen.score is not None]
    if not scored:
        return None
    metric = scored[-1][1].model.metric
    seen_points, promises, whiskers = [], [], []
    for number, check, seen in scored:
        if check.model.metric != metric or seen.score is None:
            continue
        style = "negative" if seen.holds is False else "positive"
        title = f"Model {check.model_id} on {check.snapshot}: {seen.score:.4g}"
        address = reverse("portal:dataset", args=[check.snapshot_id])
        seen_points.append(Point(number, seen.score, title, style, address, strong=True))
        if seen.low is not None and seen.high is not None:
            whiskers.append((style, [Point(number, seen.low), Point(number, seen.high)]))
        if seen.promised is not None:
            promises.append([Point(number + step, seen.promised) for step in (-0.4, 0.4)])
    lines = [*promises, *(ends for _, ends in whiskers), seen_points]
    plot = Plot(
        "The promised and the seen score on each snapshot. A table follows.",
        numbered_axis("Snapshot", len(checks)),
        linear_axis(metric.label, (point.y for line in lines for point in line), short_number),
    )
    for ends in promises:
        plot.add_line("guide", ends)
    for style, ends in whiskers:
        plot.add_line(f"whisker {style}", ends)
    plot.add_points(seen_points)
    return plot
