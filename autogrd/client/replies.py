"""What the server sends, as typed records. `pandas.DataFrame` takes a list of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from autogrd import text

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Dataset:
    id: int
    name: str
    status: str  # pending, ready, unlabelled or failed
    task: str
    rows: int | None
    features: int | None
    classes: int | None = field(repr=False)
    target: str = field(repr=False)
    group: str = field(repr=False)
    visibility: str = field(repr=False)
    owner: str | None = field(repr=False)
    origin: str = field(repr=False)
    error: str = field(repr=False)
    created_at: str = field(repr=False)
    tags: tuple[str, ...] = field(default=(), repr=False)
    notes: str = field(default="", repr=False)
    as_of: str = field(default="", repr=False, kw_only=True)  # its place in its group
    # A list of datasets leaves these out.
    warnings: tuple[str, ...] = ()
    duplicate_of: int | None = field(default=None, repr=False)
    offered_group: str | None = field(default=None, repr=False)
    # The ids of the models that learned from it, `in_use` and `others`, and a `notice` in words.
    learned_by: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Evaluation:
    id: int
    dataset: int
    algorithm: str
    family: str
    metric: str
    value: float | None
    status: str
    params: Mapping[str, Any]
    protocol: str
    fit_seconds: float | None
    flag: str
    submitter: str | None
    key: str
    created_at: str
    folds: tuple[float, ...] = ()
    url: str = ""
    tags: tuple[str, ...] = ()
    note: str = ""
    supersedes: int | None = None  # the id of the evaluation that it corrects


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    state: str  # queued, running, done, failed or cancelled
    stage: str
    progress: float
    error: str
    dataset: int | None
    created_at: str


@dataclass(frozen=True)
class Receipt:
    ids: tuple[int, ...] = field(repr=False)
    created: int
    repeated: int  # were there already, under the same key
    new_algorithms: tuple[str, ...]
    notes: tuple[str, ...]
    superseded: int = field(default=0, kw_only=True)


@dataclass(frozen=True)
class ImportReceipt(Receipt):
    format: str
    rows: int
    mapping: Mapping[str, str]  # where each field was found
    errors: tuple[Mapping[str, Any], ...]  # only a dry run returns with any
    warnings: tuple[str, ...]
    id: int | None = None  # of the import, if anything was stored
    datasets: tuple[Mapping[str, Any], ...] = ()  # which one gets the results under each name
    skipped: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)
    preview: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)
    corrections: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class ImportSummary:
    id: int
    name: str  # of the file, the study or the experiment
    format: str
    results: int
    submitter: str | None
    created_at: str
    retracted_at: str | None
    retraction_reason: str


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    metric: str
    protocol: str
    difference: float  # a's score less b's
    low: float | None  # its 95% interval; None without fold scores
    high: float | None
    verdict: str  # a is "better", "worse" or "tied"
    note: str

    def __str__(self) -> str:
        link = "with" if self.verdict == "tied" else "than"
        span = f" (95% interval {text.interval(self.low, self.high)})" * (self.low is not None)
        return text.paragraph(
            f"{self.a} is {self.verdict} {link} {self.b}: the difference in {self.metric} is "
            f"{text.number(self.difference)}{span}, under {self.protocol}. {self.note}"
        )


@dataclass(frozen=True)
class Recipe:
    name: str
    version: int
    task: str
    family: str
    author: str | None
    packages: tuple[str, ...]
    description: str
    recipe: Mapping[str, Any] = field(repr=False)
    id: int = field(default=0, repr=False)
    retired: bool = False


@dataclass(frozen=True)
class Webhook:
    id: int
    url: str
    events: tuple[str, ...]
    secret: str | None = field(default=None, repr=False)
    name: str = ""


def from_json(kind: type[Reply], sent: Mapping[str, Any]) -> Reply:
    """A dataclass from its JSON. What a newer server adds is ignored."""
    known = {each.name for each in fields(kind)} & sent.keys()  # type: ignore[arg-type]
    return kind(**{n: tuple(sent[n]) if isinstance(sent[n], list) else sent[n] for n in known})


def id_of(record: Any) -> int:
    return int(getattr(record, "id", record))
