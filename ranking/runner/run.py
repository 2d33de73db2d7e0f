"""The outcome of cross-validating one recipe, and the limits that it ran under."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

from ranking.results.result import Result, Status
from ranking.vocabulary.metrics import metrics_of
from ranking.vocabulary.tasks import Task

if TYPE_CHECKING:
    from ranking.runner.out_of_fold import OutOfFold

PROTOCOL = "autogrd-cv"
EVERY_ROW = 10**9  # as the reader's `max_rows`: the folds are of the whole table
MOST_TRAINING_ROWS = 80_000  # in a fold of `verify`, which still scores every held-out row


@dataclass(frozen=True)
class RunLimits:
    """For all the folds of one recipe."""

    cpu_seconds: float = 300
    memory_bytes: int = 4 * 2**30
    idle_seconds: float = 60  # this long without using the processor is a hang

    @classmethod
    def for_rows(cls, rows: int) -> Self:
        """Up to five times as long on a large table."""
        return cls(cpu_seconds=cls.cpu_seconds * min(max(rows // 20_000, 1), 5))


@dataclass(frozen=True)
class Run:
    algorithm: str
    status: Status
    scores: Mapping[str, float] = field(default_factory=dict)  # means over the folds
    fit_seconds: float | None = None  # CPU time of one fit, with its preparation
    rows: int | None = None  # the rows that one fit used
    error: str = ""
    folds: Mapping[str, Sequence[float]] = field(default_factory=dict)  # if every fold has a score

    @classmethod
    def of(cls, algorithm: str, found: "OutOfFold") -> Self:
        scores, folds = found.scores()
        if not found.fits:  # the predictions were made elsewhere
            return cls(algorithm, Status.OK, scores, folds=folds)
        seconds, rows = (fmean(getattr(f, of) for f in found.fits) for of in ("seconds", "rows"))
        return cls(algorithm, Status.OK, scores, seconds, round(rows), folds=folds)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return replace(cls(**data), status=Status(data["status"]))

    def results(self, dataset: int | str, task: Task, protocol: str) -> list[Result]:
        """One for each metric. A failed run has failed in them all."""
        return [
            Result(
                dataset,
                self.algorithm,
                metric.name,
                self.scores.get(metric.name),
                self.status,
                protocol,
                fit_seconds=self.fit_seconds,
                rows=self.rows,
                folds=tuple(self.folds.get(metric.name, ())),
                error=self.error,
            )
            for metric in metrics_of(task)
            if metric.name in self.scores or self.status != Status.OK
        ]
