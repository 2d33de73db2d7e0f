"""What a threshold gains in recall, and what it costs in precision."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from autogrd_kb.portal.charts.plot import Axis, Plot, Point

if TYPE_CHECKING:
    from ranking.fitting.thresholds import OperatingPoint


def trade_off_plot(curve: Sequence["OperatingPoint"], chosen: "OperatingPoint") -> Plot:
    ticks = {step / 4: f"{step / 4:.0%}" for step in range(5)}
    plot = Plot(
        "Precision against recall, for each threshold. The CSV has the points.",
        Axis("Recall", -0.03, 1.03, ticks),
        Axis("Precision", -0.03, 1.03, ticks),
    )
    points = [_point(each, "series-0 cloud") for each in curve if each.precision is not None]
    plot.add_line("series-0", points)
    plot.add_points(points)
    if chosen.precision is not None:
        plot.add_points([_point(chosen, "series-2", f"{chosen.threshold:.3g}")])
    return plot


def _point(at: "OperatingPoint", style: str, label: str = "") -> Point:
    title = f"Above {at.threshold:.3g}: precision {at.precision:.0%}, recall {at.recall:.0%}"
    return Point(at.recall, at.precision or 0, title, style, label=label, strong=bool(label))
