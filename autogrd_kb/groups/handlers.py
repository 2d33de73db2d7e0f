"""The job that keeps watch over a snapshot. Each of its steps is written whole or not at all."""

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.groups.group import Group
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import JobKind
from autogrd_kb.jobs.registry import handler


@handler(JobKind.WATCH)
def watch_snapshot(attempt: Attempt) -> None:
    # Imported here because a web process loads this module just to cancel a job.
    from autogrd_kb.datasets.dates import date_old_snapshots
    from autogrd_kb.groups import challengers, checks

    if snapshot := Dataset.objects.filter(pk=attempt.job.dataset_id or 0).first():
        date_old_snapshots(attempt, Group.of(snapshot).members)
        snapshot.refresh_from_db()
        checks.check_snapshot(attempt, snapshot)
        challengers.compare_challenger(attempt, snapshot)
        challengers.start_challenger(attempt, snapshot)
