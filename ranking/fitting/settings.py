"""What a user asks of a fit, apart from how to read the table and how long to take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from ranking.advice.advice import Question
from ranking.vocabulary.errors import InputError


@dataclass(frozen=True, eq=False)
class FitSettings:
    metric: Any = None  # a name, a `Metric`, a scikit-learn scorer, or an earlier fit's `Objective`
    seed: int = 0
    sample_weight: Any = None  # a column's name, or a number for each row of the file or frame
    question: Question = field(default_factory=Question)
    exposure: str | None = None  # a column that the target is in proportion to
    monotone: Mapping[str, int] = field(default_factory=dict)  # 1 for rising, -1 for falling
    quantile: float | None = None
    include: tuple[str, ...] = ()  # catalogue entries, or their libraries, to try in any case

    def __post_init__(self) -> None:
        if isinstance(self.seed, bool) or not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"seed must be a whole number of at least 0, not {self.seed!r}.")
        quantile = self.quantile
        if quantile is not None and not (isinstance(quantile, Real) and 0 < float(quantile) < 1):
            raise InputError(f"quantile is a number between 0 and 1, not {quantile!r}.")
        if not isinstance(self.exposure, str | None):
            raise InputError("exposure is the name of a column, which new rows must have too.")
        if not isinstance(self.monotone, Mapping) or any(
            sign not in (1, -1, 0) for sign in self.monotone.values()
        ):
            raise InputError(
                'monotone gives columns 1 for rising or -1 for falling, as in {"age": 1}.'
            )

    @property
    def needs_a_quantity(self) -> bool:
        return self.exposure is not None or self.quantile is not None
