"""What a knowledge base knows, as plain records: datasets, and results measured on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ranking.profiles.profile import Profile


class Status(StrEnum):
    """How a run ended. Only `OK` has a value."""

    OK = "ok"
    FAILED = "failed"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out-of-memory"


@dataclass(frozen=True)
class KnownDataset:
    key: str
    name: str
    group: str  # relatives share one; a dataset with none is its own
    profile: Profile
    starter: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    dataset: str  # a KnownDataset's key
    algorithm: str
    metric: str
    value: float | None
    status: Status = Status.OK
    protocol: str = ""  # only results with the same text here are compared
    params: str = ""  # canonical: equal text marks a true repeat
    fit_seconds: float | None = None
    rows: int | None = None  # the rows that one fit used


@dataclass(frozen=True)
class Records:
    """One task's datasets and results."""

    datasets: Sequence[KnownDataset]
    results: Sequence[Result]
    families: Mapping[str, str]  # each algorithm's family
