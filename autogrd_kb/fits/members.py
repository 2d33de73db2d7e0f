"""A fit's members as jobs for other workers: how the fit hands them out, and how they are run."""

import warnings
from collections.abc import Sequence
from datetime import timedelta
from time import monotonic
from typing import Any

from django.db.models.functions import Now
from threadpoolctl import threadpool_limits

from autogrd_kb.fit_cache.cache import DatasetFitCache
from autogrd_kb.fits.builds import MAX_BUDGET
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.jobs.attempt import Attempt, AttemptSuperseded
from autogrd_kb.jobs.capacity import spare_slots
from autogrd_kb.jobs.execution import HEARTBEAT_SECONDS
from autogrd_kb.jobs.models import Job, JobKind, JobQuerySet, State
from autogrd_kb.jobs.queue import enqueue
from ranking.fitting.budget import Budget
from ranking.fitting.executor import Executor
from ranking.fitting.member_task import MemberTask, SearchData
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.sandbox import CallFailed
from ranking.vocabulary.errors import InputError

LOOK_SECONDS = 0.25  # between two looks for a spare worker
_SILENT_FOR = timedelta(seconds=5 * HEARTBEAT_SECONDS)  # then a helper is no longer waited for

# Of the search that this process is helping, with the columns that it has prepared so far.
_loaded: dict[tuple[int, str], SearchData] = {}


def cache_for(attempt: Attempt, fitted: FittedModel) -> DatasetFitCache:
    """What was learned from several snapshots is no one dataset's, so it goes with the job."""
    job_id = fitted.job_id if fitted.snapshots else None
    return DatasetFitCache(fitted.dataset, job_id, attempt.writing)


def _published(attempt: Attempt, fitted: FittedModel) -> DatasetFitCache:
    return DatasetFitCache(fitted.dataset, fitted.job_id, attempt.writing)


class MemberJobs:
    """A fit's `Helpers`. It asks the job table, and so finds an earlier attempt's jobs too."""

    def __init__(self, attempt: Attempt, fitted: FittedModel, cache: DatasetFitCache) -> None:
        self._attempt, self._fitted, self._cache = attempt, fitted, cache
        self._parts = attempt.job.parts
        self._next_look = 0.0

    def room(self) -> int:
        """So few wait at a time that each is chosen by recent scores, and that fits take turns."""
        if monotonic() < self._next_look:
            return 0
        self._next_look = monotonic() + LOOK_SECONDS
        if (spare := spare_slots()) <= 0:
            return 0
        return max(0, 1 + spare // 4 - self._parts.filter(state=State.QUEUED).count())

    def publish(self, key: str, value: Any) -> bool:
        return _published(self._attempt, self._fitted).write(key, value)

    def hand_out(self, task: MemberTask) -> None:
        if task.key in self._cache or self._jobs_for(task.key).unfinished().exists():
            return
        payload = {"id": self._fitted.pk, "task": task.to_json()}
        with self._attempt.writing():
            enqueue(
                JobKind.MEMBER,
                dataset=self._fitted.dataset,
                payload=payload,
                parent=self._attempt.job,
            )

    def take_back(self, key: str) -> bool:
        return bool(self._jobs_for(key).filter(state=State.QUEUED).delete()[0])

    def is_running(self, key: str) -> bool:
        alive = self._jobs_for(key).filter(heartbeat_at__gt=Now() - _SILENT_FOR)
        return alive.filter(state=State.RUNNING).exists()

    def take_all_back(self) -> None:
        self._parts.all().delete()

    def _jobs_for(self, key: str) -> JobQuerySet:
        return self._parts.filter(payload__task__key=key)


def fit_member(attempt: Attempt, fitted: FittedModel) -> None:
    """Put a member's folds in the cache. If this fails, the fit's own worker tries the member."""
    task = MemberTask.from_json(attempt.job.payload["task"])
    if not task.suits_this_machine:
        raise InputError("This worker's libraries differ from the fit's. Install the same release.")
    try:
        fits = _run(task, _search_data(attempt, fitted, task), attempt, fitted)
    except CallFailed as failure:
        raise InputError(str(failure)) from None
    finally:
        if not Job.objects.filter(parent=attempt.job.parent_id, state=State.QUEUED).exists():
            _loaded.clear()
    cache = cache_for(attempt, fitted)
    cache.put(task.key, fits)
    cache.save()


def _search_data(attempt: Attempt, fitted: FittedModel, task: MemberTask) -> SearchData:
    if (name := (attempt.job.parent_id or 0, task.data_key)) not in _loaded:
        _loaded.clear()
        if (values := _published(attempt, fitted).read(task.data_key)) is None:
            raise InputError("This worker cannot read the fit's rows. Check its file storage.")
        _loaded[name] = SearchData.from_values(values)
    return _loaded[name]


def _run(
    task: MemberTask, data: SearchData, attempt: Attempt, fitted: FittedModel
) -> list[FoldFit]:
    def stop_if_unwanted() -> None:
        if attempt.should_stop():
            raise AttemptSuperseded

    def adds_nothing(fits: Sequence[FoldFit]) -> bool:
        attempt.beat()
        blend = _published(attempt, fitted).read(task.blend_key) if task.blend_key else None
        return blend is not None and data.adds_nothing(fits, blend)

    # It needs no deadline: the fit deletes this job when its own time is up.
    executor = Executor(data.folds.table.features.size, Budget(MAX_BUDGET), stop_if_unwanted)
    with executor, threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        return task.run(data.folds, executor, adds_nothing)
