"""What a user asks of a fit, apart from how to read the table and how long to take."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from ranking.advice.advice import Question
from ranking.vocabulary.errors import InputError


@dataclass(frozen=True, eq=False)
class FitSettings:
    metric: Any = None  # a name, a `Metric` or a scikit-learn scorer
    seed: int = 0
    sample_weight: Any = None  # a column's name, or a number for each row of the file or frame
    question: Question = field(default_factory=Question)

    def __post_init__(self) -> None:
        if isinstance(self.seed, bool) or not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"seed must be a whole number of at least 0, not {self.seed!r}.")
