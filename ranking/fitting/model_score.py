"""How a model did on labelled rows. `dataclasses.asdict` gives the JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ranking.vocabulary.words import counted


@dataclass(frozen=True)
class ModelScore:
    metric: str
    higher_is_better: bool
    rows: int
    score: float | None  # None where the metric is not defined, as ROC AUC is not for one class
    low: float | None
    high: float | None
    baseline: float | None  # the constant guess's score on the same rows
    metrics: dict[str, float]  # this one, and the usual others
    holds: bool | None  # False if clearly worse than promised. None if nothing was promised
    promised: float | None = None
    promised_low: float | None = None
    promised_high: float | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "notes": tuple(data["notes"])})

    def __str__(self) -> str:
        def shown(score: float, low: float | None, high: float | None) -> str:
            return f"{score:.4g}" + ("" if low is None else f" ({low:.4g} to {high:.4g})")

        words = []
        if self.score is not None:
            score = shown(self.score, self.low, self.high)
            words.append(f"On {counted(self.rows, 'row')}, {self.metric} is {score}.")
        if self.baseline is not None:
            words.append(f"A constant guess gets {self.baseline:.4g}.")
        if self.holds is not None and self.promised is not None:
            promise = shown(self.promised, self.promised_low, self.promised_high)
            words.append(f"The promise of {promise} {'holds' if self.holds else 'does not hold'}.")
        return " ".join([*words, *self.notes])
