"""The outcome of cross-validating one configuration, and the limits that it ran under."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ranking.records import Status

PROTOCOL = "autogrd-cv"
MAX_ROWS = 20_000  # a larger table is cross-validated on a sample


@dataclass(frozen=True)
class RunLimits:
    """For all the folds of one configuration."""

    cpu_seconds: float = 300
    memory_bytes: int = 4 * 2**30
    idle_seconds: float = 60  # this long without using the processor is a hang


@dataclass(frozen=True)
class Run:
    algorithm: str
    status: Status
    scores: Mapping[str, float] = field(default_factory=dict)  # means over the folds
    fit_seconds: float | None = None  # CPU time of one fit, with its preprocessing
    rows: int | None = None  # the rows that one fit used
    error: str = ""
