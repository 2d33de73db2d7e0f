"""The job that turns a stored file into a profile."""

from autogrd_kb.datasets import tables
from autogrd_kb.datasets.files import stored_copy
from autogrd_kb.datasets.models import Dataset, DatasetProfile, DatasetStatus
from autogrd_kb.datasets.profiles import revive
from autogrd_kb.datasets.relatives import join_duplicate
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.datasets.signals import reading_failed
from autogrd_kb.datasets.unlabelled import note_unlabelled, read_unlabelled
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.registry import handler
from ranking.runner.split_choice import with_split
from ranking.vocabulary.errors import InputError

# The share of the work that is done when each stage begins.
STAGES = {"reading": 0.0, "statistics": 0.1, "embedding": 0.15, "probes": 0.6}


def _dataset_of(job: Job) -> int:
    assert job.dataset_id, "a profile is always of a dataset"
    return job.dataset_id


def _mark_failed(job: Job, reason: str) -> None:
    # After a correction there is a newer job, and the outcome is that one's to tell.
    others = Job.objects.filter(kind=JobKind.PROFILE, dataset=_dataset_of(job)).exclude(pk=job.pk)
    pending = Dataset.objects.filter(pk=_dataset_of(job), status=DatasetStatus.PENDING)
    if pending.select_for_update(no_key=True).first() and not others.unfinished().exists():
        pending.update(status=DatasetStatus.FAILED, error=reason or "The job failed.")
        reading_failed.send(Dataset, dataset=Dataset.objects.get(pk=_dataset_of(job)))


@handler(JobKind.PROFILE, on_failure=_mark_failed, on_retry=lambda job: revive(_dataset_of(job)))
def profile_dataset(attempt: Attempt) -> None:
    # Imported here because a web process loads this module just to cancel a job.
    from autogrd_kb.datasets.dates import date_of
    from ranking.profiles.compute import compute_profile

    def begin(stage: str) -> None:
        attempt.report(stage, STAGES[stage])

    begin("reading")
    as_read = Dataset.objects.filter(pk=_dataset_of(attempt.job)).first()
    if as_read is None:
        return
    try:
        table = tables.read_dataset(as_read)
    except InputError:
        with stored_copy(as_read) as path:
            unlabelled = None if as_read.is_ready else read_unlabelled(as_read, path)
        if unlabelled is None:
            raise
        found = date_of(as_read, unlabelled)
        with attempt.writing():
            if dataset := Dataset.objects.still_as(as_read):
                note_unlabelled(dataset, unlabelled, found)
        return
    found = date_of(as_read, table)
    profile = compute_profile(table, on_stage=begin)
    table = with_split(table, tables.split_of(as_read) if as_read.is_ready else None)
    with attempt.writing():
        dataset = Dataset.objects.still_as(as_read)
        if dataset is None:
            return  # the correction queued a job of its own
        tables.note_table(dataset, table)
        if not dataset.is_ready:
            join_duplicate(dataset)
        dataset.describe_with(profile)
        dataset.date_found = found
        dataset.save()
        DatasetProfile.of(dataset, profile).save()
        note_change(dataset)
