"""A fit's progress, kept so that it can go on after a kill, or after it has let others go first."""

from dataclasses import asdict
from time import monotonic

from autogrd_kb.fit_cache.cache import DatasetFitCache
from autogrd_kb.jobs.attempt import Attempt, AttemptPaused
from autogrd_kb.jobs.capacity import is_a_job_kept_waiting
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.fitting.resumable_search import JournalEntry

SAVE_SECONDS = 3  # of work, before it is worth a part of the budget to store it
TURN_SECONDS = DEFAULT_BUDGET  # so only a fit with a larger budget ever makes way


class JobJournal:
    """It is stored as the job's checkpoint, after the folds that it speaks of."""

    def __init__(self, attempt: Attempt, cache: DatasetFitCache) -> None:
        self._attempt, self._cache = attempt, cache
        self._entries = {key: JournalEntry(**each) for key, each in attempt.job.checkpoint.items()}
        self._saved_at = self._turn_began = monotonic()
        self._is_resumable = True

    def get(self, key: str) -> JournalEntry | None:
        return self._entries.get(key)

    def record(self, key: str, entry: JournalEntry) -> None:
        if key in self._entries:  # catching up is no part of a turn
            self._turn_began = monotonic()
            return
        self._entries[key] = entry
        if monotonic() - self._saved_at >= SAVE_SECONDS:
            self._save()
            is_turn_over = monotonic() - self._turn_began >= TURN_SECONDS
            if is_turn_over and self._is_resumable and is_a_job_kept_waiting():
                raise AttemptPaused

    def _save(self) -> None:
        self._is_resumable &= self._cache.save()
        if self._is_resumable:
            self._attempt.beat(checkpoint={k: asdict(each) for k, each in self._entries.items()})
        self._saved_at = monotonic()
