"""The job that turns a stored file into a profile."""

from autogrd_kb.datasets import reading
from autogrd_kb.datasets.models import Dataset, DatasetProfile, DatasetStatus
from autogrd_kb.datasets.relatives import join_duplicate
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, Kind
from autogrd_kb.jobs.registry import handler

# The share of the work that is done when each stage begins.
STAGES = {"reading": 0.0, "statistics": 0.1, "embedding": 0.15, "probes": 0.6}


def _mark_failed(job: Job, reason: str) -> None:
    # After a correction there is a newer job, and the outcome is that one's to tell.
    others = Job.objects.filter(kind=Kind.PROFILE, dataset=job.dataset_id).exclude(pk=job.pk)
    pending = Dataset.objects.filter(pk=job.dataset_id, status=DatasetStatus.PENDING)
    if pending.select_for_update(no_key=True).first() and not others.unfinished().exists():
        pending.update(status=DatasetStatus.FAILED, error=reason or "The job failed.")


def _mark_pending(job: Job) -> None:
    failed = Dataset.objects.filter(pk=job.dataset_id, status=DatasetStatus.FAILED)
    failed.update(status=DatasetStatus.PENDING, error="")


@handler(Kind.PROFILE, on_failure=_mark_failed, on_retry=_mark_pending)
def profile_dataset(attempt: Attempt) -> None:
    # Imported here because a web process loads this module just to cancel a job.
    from ranking.profiles.compute import compute_profile

    def begin(stage: str) -> None:
        attempt.report(stage, STAGES[stage])

    begin("reading")
    as_read = Dataset.objects.filter(pk=attempt.job.dataset_id).first()
    if as_read is None:
        return
    table = reading.read_dataset(as_read)
    profile = compute_profile(table, on_stage=begin)
    with attempt.writing():
        dataset = Dataset.objects.still_as(as_read)
        if dataset is None:
            return  # the correction queued a job of its own
        reading.note_table(dataset, table)
        if not dataset.is_ready:
            join_duplicate(dataset)
        dataset.describe_with(profile)
        dataset.save()
        DatasetProfile.of(dataset, profile).save()
        note_change(dataset)
