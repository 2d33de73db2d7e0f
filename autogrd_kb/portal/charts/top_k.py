"""How close to the best a method comes when its first k picks are all tried."""

from collections.abc import Mapping, Sequence

from autogrd_kb.portal.charts.plot import Axis, Plot, Point, linear_axis


def top_k_plot(curves: Mapping[str, Sequence[float]]) -> Plot:
    """`curves` gives each method's RMV for k = 1, 2, …, and the first is drawn strongest."""
    depth = max(map(len, curves.values()))
    values = [100, *(value for curve in curves.values() for value in curve)]
    plot = Plot(
        "Share of the best score, by the number of picks tried. A table follows.",
        Axis("Picks tried", 0.7, depth + 0.3, {k: str(k) for k in range(1, depth + 1)}),
        linear_axis("Share of the best score", values, "{:g}%".format),
    )
    for number, (method, curve) in reversed(list(enumerate(curves.items()))):
        style = f"series-{number}"
        points = [
            Point(k, value, f"{method}, best of {k}: {value:.1f}%", style)
            for k, value in enumerate(curve, start=1)
        ]
        plot.add_line(style, points)
        plot.add_points(points)
    return plot
