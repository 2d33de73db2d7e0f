"""A search whose next members are fitted ahead by other workers, its helpers.

Helpers only fill the cache. The search still takes its trials one by one in the plan's order, so
unless the budget binds, the model is the one that it would have built alone.
"""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from ranking.fitting.member_task import MemberTask, SearchData
from ranking.fitting.plan import Plan
from ranking.fitting.resumable_search import Journal, ResumableSearch
from ranking.fitting.trial import RUNNING, Candidate, SearchTrial
from ranking.runner.cross_fit import FoldTask
from ranking.runner.fit_cache import derived_key
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.sandbox import CallFailed

LEAST_SECONDS = 1.0  # that a member is expected to take, to be worth handing out
_POLL_SECONDS = 0.1


class Helpers(Protocol):
    def room(self) -> int:
        """How many more tasks they could use now. It is asked many times a second."""

    def publish(self, key: str, value: Any) -> bool:
        """Store plain values for them to read, and say whether that worked."""

    def hand_out(self, task: MemberTask) -> None: ...

    def take_back(self, key: str) -> bool:
        """Withdraw a task if none of them has started it."""

    def is_running(self, key: str) -> bool: ...

    def take_all_back(self) -> None: ...


class SharedSearch(ResumableSearch):
    def __init__(self, *arguments: Any, journal: Journal, helpers: Helpers) -> None:
        super().__init__(*arguments, journal=journal)
        self._helpers, self._shared = helpers, SearchData(self.data, self.objective)
        self._blend_key = derived_key(self._key, "blend")
        self._plan: Plan  # from `run` on
        self._current: Candidate | None = None
        self._ahead: dict[str, Candidate] = {}  # by name: handed out, or begun here before its turn
        self._own: Candidate | None = None  # the one of those to go on with while waiting
        self._splittable: SearchTrial | None = None  # while all its folds are being fitted here
        self._last_folds: MemberTask | None = None  # of the current trial, if a helper has them
        self._is_published: bool | None = None  # the data. None: there has been no need yet
        self._published_shares: dict[str, float] = {}

    def run(self, plan: Plan) -> None:
        self._plan = plan
        super().run(plan)
        self._helpers.take_all_back()

    def announce(self, stage: str) -> None:
        super().announce(stage)
        if self._can_look_ahead:
            self._hand_out()

    @property
    def _can_look_ahead(self) -> bool:
        """Not while it catches up with an earlier attempt, nor once it has given up folds."""
        is_trying = self._current is not None and self._earlier(self._current) is None
        return is_trying and self.data is self._shared.folds and self._is_published is not False

    def _can_afford(self, candidate: Candidate) -> bool:
        is_begun = candidate.name in self._ahead and self.budget.spent < self.schedule.deadline
        return is_begun or super()._can_afford(candidate)

    def _try(self, candidate: Candidate, may_drop: bool) -> None:
        self._current = candidate
        self._ahead.pop(candidate.name, None)
        if self._own and self._own.name == candidate.name:
            self._own = None
        self._wait_for(candidate, self._key_of(candidate))
        super()._try(candidate, may_drop)
        if self._last_folds:
            self._helpers.take_back(self._last_folds.key)
        self._current = self._splittable = self._last_folds = None

    def _fit_folds(
        self, trial: SearchTrial, tasks: list[FoldTask], until: float
    ) -> Generator[FoldFit, None, None]:
        self._splittable, known = trial, len(trial.fits)
        self.announce(trial.name)
        with closing(super()._fit_folds(trial, tasks, until)) as fits:
            for fit in fits:
                yield fit
                if (last := self._last_folds) and len(trial.fits) == last.skip:
                    break
            else:
                return
        self._wait_for(trial.candidate, last.key)
        yield from self._cache.get(last.key)
        if left := tasks[len(trial.fits) - known :]:
            yield from super()._fit_folds(trial, left, until)

    def _wait_for(self, candidate: Candidate, key: str) -> None:
        """Whatever a helper leaves undone, for any reason, is then done here."""
        helpers = self._helpers
        while not helpers.take_back(key) and helpers.is_running(key):
            if self.budget.spent > self.schedule.deadline:
                return
            self.announce(candidate.name)
            if self._can_look_ahead and (own := self._own or self._find_own()):
                self._work_ahead(own, key)
            else:
                time.sleep(_POLL_SECONDS)

    def _hand_out(self) -> None:
        for _ in range(self._helpers.room()):
            if (task := self._next_member() or self._split_off_last_folds()) is None:
                break
            if self._is_published is None:
                self._is_published = self._helpers.publish(self._key, self._shared.to_values())
            if not self._is_published:
                return
            self._helpers.hand_out(task)
        if self._is_published and self._is_dropping and self._shares != self._published_shares:
            self._published_shares = self._shares
            self._helpers.publish(self._blend_key, self._blend())

    def _next_member(self) -> MemberTask | None:
        return self._begin(candidate) if (candidate := self._upcoming()) else None

    def _split_off_last_folds(self) -> MemberTask | None:
        """Half of those that the current trial has not begun, for a helper that would idle."""
        if (trial := self._splittable) is None or not self._is_worth_sharing(trial.candidate):
            return None
        skip = (len(trial.fits) + self.executor.size + self.folds_dealt) // 2
        if skip >= self.folds_dealt:
            return None
        self._splittable = None
        self._last_folds = MemberTask.of(trial.candidate, self._key, None, skip)
        return self._last_folds

    def _is_worth_sharing(self, candidate: Candidate) -> bool:
        """A team's recipe has its own time limit and checks, which only a trial applies."""
        seconds = self.schedule.expected_seconds(candidate, self.finished.values())
        return seconds >= LEAST_SECONDS and not candidate.is_teams

    def _upcoming(self) -> Candidate | None:
        """What the plan would try next, if all that is begun were to score like the best so far."""
        ended = [trial for trial in self.trials if trial.status != RUNNING]
        best = min((trial.loss for trial in ended if trial.loss is not None), default=1.0)
        begun = [SearchTrial(c, loss=best) for c in (self._current, *self._ahead.values()) if c]

        def is_worth_it(candidate: Candidate) -> bool:
            can_afford = self.schedule.can_afford(candidate, self.finished.values())
            return can_afford and self._is_worth_sharing(candidate)

        return self._plan.next([*ended, *begun], is_worth_it)

    def _find_own(self) -> Candidate | None:
        waiting = (c for c in self._ahead.values() if self._helpers.take_back(self._key_of(c)))
        return self._upcoming() or next(waiting, None)

    def _work_ahead(self, candidate: Candidate, awaited: str) -> None:
        """Fit a later member's folds for as long as a helper is busy with the `awaited` one."""
        task = self._begin(candidate)

        def is_over(fits: Sequence[FoldFit]) -> bool:
            if len(fits) >= self.folds_dealt:
                return True
            may_drop = bool(fits and task.blend_key and self._is_dropping)
            # The blend will be better by its turn, so a member of doubtful worth waits until then.
            return may_drop and self._shared.adds_nothing(fits, self._blend(), luck=-2)

        def is_enough(fits: Sequence[FoldFit]) -> bool:
            return is_over(fits) or not self._helpers.is_running(awaited)

        known, self._own = self._cache.get(task.key), None
        if is_over(known):
            return
        try:
            fits = task.run(self.data, self.executor, is_enough, known, self.schedule.deadline)
        except CallFailed:
            return  # its trial will report that
        self._cache.put(task.key, fits)
        self._own = candidate

    def _begin(self, candidate: Candidate) -> MemberTask:
        self._ahead[candidate.name] = candidate
        blend_key = None if candidate.name in self._plan.leads else self._blend_key
        return MemberTask.of(candidate, self._key, blend_key)

    def _blend(self) -> np.ndarray:
        return self.held_out().mean(self._shares)
