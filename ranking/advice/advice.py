"""A question about a table, and its answer. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass

from ranking.rankers.glossary import Term
from ranking.rankers.methods import DEFAULT_METHOD
from ranking.rankers.validation.report import MethodRecord


@dataclass(frozen=True)
class Question:
    method: str = DEFAULT_METHOD
    top: int | None = None  # at most this many algorithms and families
    interpretable: bool = False
    max_fit_seconds: float | None = None
    families: tuple[str, ...] = ()  # slugs; none means all


@dataclass(frozen=True)
class ProtocolScore:
    protocol: str
    value: float
    low: float | None
    high: float | None
    trials: int


@dataclass(frozen=True)
class AlgorithmPick:
    name: str
    family: str
    score: float  # higher is better; it never rises down the list
    expected_regret: float | None  # 0.02: expected to end 2% short of the best
    fit_seconds: float | None  # a rough CPU time for one fit at this table's size
    status: str | None  # how it ended on this dataset; None if untried
    measured: float | None  # its score on this dataset, under `protocol`
    runnable: bool  # whether it can be verified: it has a recipe, and its libraries are here
    interpretable: bool
    fast_to_predict: bool
    description: str
    code: str | None
    protocol: str | None = None  # the advice's, unless it was measured only under others
    low: float | None = None  # the 95% interval of `measured`; None without fold scores
    high: float | None = None
    tied: bool = False  # whether a paired test cannot tell it from the best under its protocol
    trials: int | None = None  # how many settings `measured` is the best of
    other_scores: tuple[ProtocolScore, ...] = ()  # under further protocols
    install: str | None = None  # the command that installs a library which it lacks here


@dataclass(frozen=True)
class FamilyPick:
    name: str
    score: float
    expected_regret: float | None
    algorithm: str | None  # its most promising member


@dataclass(frozen=True)
class Driver:
    """Something that moved the first pick to where it stands."""

    source: str  # relatives, results, size, probes, record, statistics or embedding
    text: str
    weight: float  # its share of all that moved the pick; negative if it spoke against
    explanation: str = ""  # of the terms in `text`


@dataclass(frozen=True)
class FiredRule:
    text: str
    favours: tuple[str, ...]
    over: tuple[str, ...]
    support: int
    precision: float  # held out
    base_rate: float | None = None  # how often the favoured side wins without the rule
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Neighbour:
    key: str
    name: str
    distance: float
    winner: str
    family: str


@dataclass(frozen=True)
class AdviceDetails:
    task: str
    metric: str
    method: str
    enough_evidence: bool  # if not, `notes` says what would help
    families: tuple[FamilyPick, ...] = ()
    algorithms: tuple[AlgorithmPick, ...] = ()
    try_next: tuple[str, ...] = ()  # the untried algorithms that best complement the rest
    protocol: str | None = None  # the one under which most algorithms were measured
    drivers: tuple[Driver, ...] = ()  # what made the ranking
    rules: tuple[FiredRule, ...] = ()  # context only
    similar: tuple[Neighbour, ...] = ()  # context only
    record: MethodRecord | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    why_not_verified: str | None = None  # why the best measured is not first; also in `notes`

    @property
    def reasons(self) -> list[Driver]:
        """The drivers that speak for the first pick: their share rounds to 1% or more."""
        return [driver for driver in self.drivers if driver.weight > 0.005]
