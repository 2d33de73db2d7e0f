"""Cost against quality."""

from collections.abc import Callable, Iterable

from autogrd_kb.advice.win_rates import AlgorithmRecord
from autogrd_kb.portal.charts.plot import Plot, Point, linear_axis, log_axis


def frontier(contenders: Iterable[AlgorithmRecord]) -> list[AlgorithmRecord]:
    """Those that nothing quicker beats, the quickest first."""
    front: list[AlgorithmRecord] = []
    timed = (each for each in contenders if each.fit_seconds)
    for each in sorted(timed, key=lambda each: (each.fit_seconds, each.regret)):
        if not front or each.regret < front[-1].regret:
            front.append(each)
    return front


def cost_plot(contenders: list[AlgorithmRecord], url_of: Callable[[str], str]) -> Plot | None:
    """None if no result came with its fit time."""
    front = frontier(contenders)
    points = {
        each.name: Point(
            each.fit_seconds,
            100 * each.regret,
            f"{each.name}: {each.regret:.1%} short of the best, {_time(each.fit_seconds)}",
            f"f-{each.family}",
            url_of(each.name),
            label=each.name,
            strong=each in front,
        )
        for each in contenders
        if each.fit_seconds
    }
    if not points:
        return None
    plot = Plot(
        "Fit time against mean distance from the best. The table on this page has the figures.",
        log_axis("Time for one fit", (point.x for point in points.values()), _time),
        linear_axis("Short of the best", (point.y for point in points.values()), "{:g}%".format),
    )
    plot.add_line("frontier", (points[each.name] for each in front))
    plot.add_points(sorted(points.values(), key=lambda point: (not point.strong, point.y)))
    return plot


def _time(seconds: float) -> str:
    rounded = float(f"{seconds:.2g}")
    return f"{1000 * rounded:g} ms" if rounded < 1 else f"{rounded:,g} s"
