"""A search that goes on where an earlier attempt at it stopped.

It runs the plan from the start. The cache gives it the folds that were done, and the journal says
when each trial ended, so that the attempts together keep to one budget.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from ranking.fitting.report import DROPPED
from ranking.fitting.search import Search
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.results.result import Status
from ranking.runner.cross_fit import FoldTask
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.sandbox import CallFailed


@dataclass(frozen=True)
class JournalEntry:
    """How a trial ended."""

    spent: float  # of the budget, by then
    status: str
    note: str


class Journal(Protocol):
    """Its keys are those of the cache."""

    def get(self, key: str) -> JournalEntry | None: ...

    def record(self, key: str, entry: JournalEntry) -> None:
        """May raise to end this attempt, since nothing is under way."""


class ResumableSearch(Search):
    def __init__(self, *arguments: Any, journal: Journal) -> None:
        super().__init__(*arguments)
        self._journal = journal

    def _earlier(self, candidate: Candidate) -> JournalEntry | None:
        return self._journal.get(self._key_of(candidate))

    def _can_afford(self, candidate: Candidate) -> bool:
        return super()._can_afford(candidate) or self._earlier(candidate) is not None

    def _try(self, candidate: Candidate, may_drop: bool) -> None:
        super()._try(candidate, may_drop)
        if earlier := self._earlier(candidate):
            self.budget.advance_to(earlier.spent)
        # Without stored folds to make a model of, the next attempt needs the whole budget.
        if any(not trial.is_cut for trial in self.finished.values()):
            trial = self.trials[-1]
            entry = JournalEntry(self.budget.spent, str(trial.status), trial.note)
            self._journal.record(self._key_of(candidate), entry)

    def _race(self, trial: SearchTrial, may_drop: bool, tasks: list[FoldTask]) -> Iterator[FoldFit]:
        """What has failed or run out of time is not tried again."""
        earlier = self._earlier(trial.candidate)
        if earlier and earlier.status not in (Status.OK, DROPPED):
            raise CallFailed(Status(earlier.status), earlier.note)
        return super()._race(trial, may_drop, tasks)
