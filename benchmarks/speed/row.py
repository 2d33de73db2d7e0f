"""One line of the speed table."""

from dataclasses import dataclass

HEADER = "| Work | Measured | Reference | Measured | Ratio | Target |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    work: str
    reference: str
    value: float
    reference_value: float
    unit: str
    at_most: float | None = None  # value / reference_value
    at_least_faster: float | None = None  # reference_value / value

    def __str__(self) -> str:
        ratio = self.value / self.reference_value
        shown, target = f"{_figure(ratio)}×", ""
        if self.at_least_faster is not None:
            shown = f"{_figure(1 / ratio)}× faster"
            target = _verdict(
                f"≥ {_figure(self.at_least_faster)}×", 1 / ratio >= self.at_least_faster
            )
        elif self.at_most is not None:
            target = _verdict(f"≤ {_figure(self.at_most)}×", ratio <= self.at_most)
        own, other = (f"{_figure(v)} {self.unit}" for v in (self.value, self.reference_value))
        return f"| {self.work} | {own} | {self.reference} | {other} | {shown} | {target} |"


def _verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, **missed**"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
