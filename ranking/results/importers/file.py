"""What a results file is read with, and into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ranking.results.problems import Problem
from ranking.results.result import Result
from ranking.vocabulary.words import counted

GLOBAL_RUN = "run:"  # begins the key of a run whose id is the same in every export
FORMERLY = " formerly "  # in such a key, it comes before the one that earlier releases gave the run


@dataclass(frozen=True)
class ImportOptions:
    """What the file lacks. Where it has several datasets or metrics, an option picks one."""

    dataset: str | None = None
    algorithm: str | None = None
    family: str | None = None  # of algorithms that neither the file nor `recognise` places
    metric: str | None = None
    protocol: str | None = None
    percent: bool = False  # scores that cannot exceed 1 are given out of 100
    columns: Mapping[str, str] = field(default_factory=dict)  # by field, where the guess is wrong
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    parameters: Sequence[str] = ()  # columns that hold one, though their names do not say so


@dataclass(frozen=True)
class Skipped:
    reason: str  # completes "Skipped 3 rows"
    count: int
    lines: tuple[int, ...] = ()  # of the first few

    @classmethod
    def at_fault(cls, message: str, count: int) -> "Skipped":
        return cls(f"that cannot be imported: {message.removesuffix('.')}", count)

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.lines)) + ", ..." * (self.count > len(self.lines))
        where = f" (line{'s' * (self.count > 1)} {shown})" if self.lines else ""
        return f"Skipped {counted(self.count, 'row')} {self.reason}{where}."


@dataclass(frozen=True)
class ResultsFile:
    """A result's `key` stands for its run, if the file tells runs apart by an id or a seed."""

    format: str
    mapping: dict[str, str]  # where each field came from, in words
    results: list[Result]
    problems: list[Problem]
    warnings: list[str]
    skipped: list[Skipped]
    fingerprint: str = ""  # of all its results, before an option picks some
    unread: Sequence[str] = ()  # filled columns that gave nothing, and so may be parameters


def run_labels(key: str) -> list[str]:
    """What a result's run may be stored under, starting with what a new one is."""
    return key.split(FORMERLY) if key.startswith(GLOBAL_RUN) else [key]
