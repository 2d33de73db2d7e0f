"""Where a fitted model errs: its confusion matrix, its calibration and its residuals."""

from collections.abc import Sequence
from dataclasses import dataclass

from autogrd_kb.portal.charts.plot import Axis, Plot, Point, linear_axis, short_number

_SHADES = 4


@dataclass(frozen=True)
class ConfusionCell:
    rows: int
    share: float  # of the true class's rows
    right: bool

    @property
    def shade(self) -> str:
        depth = max(round(self.share * _SHADES), 1) if self.rows else 0
        return f"{'ahead' if self.right else 'behind'}-{depth}"


def confusion_squares(
    classes: Sequence[str], counts: Sequence[Sequence[int]]
) -> list[tuple[str, list[ConfusionCell]]]:
    return [
        (name, [ConfusionCell(n, n / (sum(row) or 1), true == said) for said, n in enumerate(row)])
        for true, (name, row) in enumerate(zip(classes, counts, strict=False))
    ]


def calibration_plot(bins: Sequence[Sequence[float]]) -> Plot:
    """Each bin is a mean predicted probability, the share observed, and its rows."""
    ticks = {step / 4: f"{step / 4:.0%}" for step in range(5)}
    plot = Plot(
        "Observed share against predicted probability. A table follows.",
        Axis("Predicted probability", -0.03, 1.03, ticks),
        Axis("Observed", -0.03, 1.03, ticks),
    )
    points = [
        Point(said, seen, f"{rows:,} rows: {said:.0%} predicted, {seen:.0%} observed", "series-0")
        for said, seen, rows in bins
    ]
    plot.add_line("guide", [Point(0, 0), Point(1, 1)])
    plot.add_line("series-0", points)
    plot.add_points(points)
    return plot


def residual_plot(pairs: Sequence[Sequence[float]]) -> Plot:
    """Each pair is a prediction and the actual value."""
    points = [
        Point(said, seen - said, f"Predicted {said:,.4g}, actual {seen:,.4g}", "series-0 cloud")
        for said, seen in pairs
    ]
    across = [point.x for point in points]
    plot = Plot(
        "Residuals against predictions. The CSV has the points.",
        linear_axis("Predicted", across, short_number),
        linear_axis("Actual less predicted", [0, *(point.y for point in points)], short_number),
    )
    plot.add_line("guide", [Point(min(across), 0), Point(max(across), 0)])
    plot.add_points(points)
    return plot
