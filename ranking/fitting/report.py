"""What a fit found, as plain data. `dataclasses.asdict` gives the JSON, which is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.model_score import ModelScore

DEFAULT_BUDGET = 60
MEMBER_TAG = "blended"  # on the stored scores of the algorithms that a model is made of
DROPPED = "dropped"  # beside the statuses of a result: it was too far behind to be finished


@dataclass(frozen=True)
class LeaderboardRow:
    """One line of the leaderboard. Only an algorithm that finished has a score."""

    algorithm: str
    score: float | None = None
    low: float | None = None
    high: float | None = None
    seconds: float = 0.0
    weight: float = 0.0
    status: str = "ok"
    note: str = ""


@dataclass(frozen=True)
class HistoryReport:
    """What a model of several snapshots learned from. Snapshots go by their place, oldest first."""

    kind: str  # "all", "recent" where newer rows weigh more, or "break"
    decay: float  # what a snapshot weighs against the next
    gain: float | None  # the share of loss saved in forward validation, against one snapshot alone
    rows: tuple[int, ...]  # learned from each snapshot. A copy counts for the newest that holds it
    reasons: tuple[str, ...]  # why a snapshot gave none

    def __str__(self) -> str:
        used = sum(map(bool, self.rows))
        how = {
            "all": "all alike",
            "recent": f"each weighing {self.decay:g} of the next",
            "break": "those that follow a break",
        }[self.kind]
        words = f"It learned from {used} of {len(self.rows)} snapshots, {how}."
        if self.gain:
            change = f"{abs(self.gain):.1%} {'less' if self.gain > 0 else 'more'}"
            words += f" In forward validation, that gave {change} loss than the newest alone."
        return words


@dataclass(frozen=True)
class FitReport:
    task: str
    metric: str
    higher_is_better: bool
    rows: int
    classes: tuple[str, ...] = ()
    leaderboard: tuple[LeaderboardRow, ...] = ()  # best first
    seconds: float = 0.0
    score: float | None = None  # of the whole model, on rows that had no say in choosing it
    low: float | None = None
    high: float | None = None
    threshold: float | None = None  # the positive class is predicted above this probability
    importance: tuple[tuple[str, float], ...] = ()  # the score lost when a column is shuffled
    confusion: tuple[tuple[int, ...], ...] = ()  # rows are true classes, columns predicted ones
    calibration: tuple[tuple[float, float, int], ...] = ()  # predicted, observed, rows
    residuals: tuple[tuple[float, float], ...] = ()  # predicted, actual
    notes: tuple[str, ...] = ()
    protocol: str = ""  # of the folds behind the scores
    baseline: float | None = None  # the score of the best constant guess
    scored_on: str = "new rows"  # or what they are like, such as "later rows"
    random_score: float | None = None  # on random folds, where `score` is that of harder ones
    holdout: ModelScore | None = None  # of the user's own test rows
    exposure: str | None = None
    monotone: tuple[tuple[str, int], ...] = ()
    quantile: float | None = None
    history: HistoryReport | None = None
    blend_record: BlendRecord | None = None  # for later searches to learn from

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        known = {f.name: frozen(data[f.name]) for f in fields(cls) if f.name in data}
        entries = tuple(LeaderboardRow(**entry) for entry in data.get("leaderboard", ()))
        known["leaderboard"] = entries
        if history := data.get("history"):
            known["history"] = HistoryReport(**{key: frozen(v) for key, v in history.items()})
        if holdout := data.get("holdout"):
            known["holdout"] = ModelScore.from_json(holdout)
        if record := data.get("blend_record"):
            known["blend_record"] = BlendRecord.from_json(record)
        return cls(**known)

    @property
    def members(self) -> list[LeaderboardRow]:
        """Those that the model is made of, the weightiest first."""
        return sorted((e for e in self.leaderboard if e.weight), key=lambda entry: -entry.weight)


def frozen(value: Any) -> Any:
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def __getattr__(name: str) -> type:
    """The names under which release 1.1's pickles hold these classes."""
    try:
        return {"Report": FitReport, "Entry": LeaderboardRow}[name]
    except KeyError:
        raise AttributeError(name) from None
