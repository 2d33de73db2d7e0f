from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from autogrd_kb.jobs.execution import claim, execute
from autogrd_kb.jobs.models import Job, JobKind, State
from autogrd_kb.jobs.queue import cancel, enqueue, retry
from ranking.vocabulary.errors import InputError

pytestmark = pytest.mark.usefixtures("work")


def test_the_message_goes_out_only_after_the_commit(messages, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue(JobKind.PROFILE)
        assert messages() == []
    assert messages() == [job.pk]


def test_a_change_that_is_rolled_back_queues_nothing(messages, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True), transaction.atomic():
        enqueue(JobKind.PROFILE)
        transaction.set_rollback(True)
    assert (Job.objects.count(), messages()) == (0, [])


def test_evaluations_have_a_queue_of_their_own(messages, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        evaluation, training = enqueue(JobKind.EVALUATE), enqueue(JobKind.TRAIN)
    assert (messages("evaluate"), messages("main")) == ([evaluation.pk], [training.pk])


def test_waiting_jobs_merge_only_if_kind_and_key_agree():
    first = enqueue(JobKind.TRAIN, key="a")
    assert enqueue(JobKind.TRAIN, key="a") == first
    others = [
        (JobKind.TRAIN, "b"),
        (JobKind.PROFILE, "a"),
        (JobKind.TRAIN, ""),
        (JobKind.TRAIN, ""),
    ]
    for kind, key in others:
        enqueue(kind, key=key)
    assert Job.objects.count() == 5


def test_a_change_during_a_job_gets_another_which_waits_its_turn():
    first = enqueue(JobKind.TRAIN, key="a")
    claim(first.pk, "one")
    second = enqueue(JobKind.TRAIN, key="a")
    assert second != first
    assert claim(second.pk, "two") is None
    cancel(first)
    assert claim(second.pk, "two")


def test_a_burst_postpones_a_debounced_job_but_not_for_ever():
    first = enqueue(JobKind.TRAIN, key="a", delay=60)
    assert claim(first.pk, "early") is None
    assert enqueue(JobKind.TRAIN, key="a", delay=60).run_after > first.run_after
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=10))
    assert claim(enqueue(JobKind.TRAIN, key="a", delay=60).pk, "in time")


def test_a_cancelled_job_never_runs(work):
    job = cancel(enqueue(JobKind.PROFILE))
    execute(job.pk, "late")
    job.refresh_from_db()
    assert (job.state, job.attempts) == (State.CANCELLED, 0)
    assert work.failures == ["The job was cancelled."]


def test_a_finished_job_can_be_neither_cancelled_nor_retried(work):
    job = enqueue(JobKind.PROFILE)
    execute(job.pk, "worker")
    assert cancel(job).state == State.DONE
    assert work.failures == []
    with pytest.raises(InputError, match="this one is done"):
        retry(job)


def test_a_retry_is_a_new_job_with_the_same_work(work):
    old = cancel(enqueue(JobKind.EVALUATE, payload={"algorithm_ids": [7]}))
    new = retry(old)
    assert (new.state, new.payload) == (State.QUEUED, {"algorithm_ids": [7]})
    assert new != old
    assert work.retries == [old]
