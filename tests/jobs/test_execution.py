import errno

import pytest

from autogrd_kb.jobs.attempt import AttemptSuperseded
from autogrd_kb.jobs.execution import claim, execute, hand_back, record_failure
from autogrd_kb.jobs.models import Job, JobKind, State
from autogrd_kb.jobs.queue import cancel, enqueue
from ranking.vocabulary.errors import InputError
from tests.harness.inline import run_jobs


@pytest.fixture
def job(work):
    return enqueue(JobKind.PROFILE)


def raising(*errors):
    remaining = list(errors)

    def run(attempt):
        if remaining:
            raise remaining.pop(0)

    return run


def test_a_repeated_message_runs_the_job_once(work, job):
    runs = []
    work.run = runs.append
    for _ in range(3):
        execute(job.pk, "worker")
    job.refresh_from_db()
    assert (len(runs), job.state, job.progress) == (1, State.DONE, 1)


def test_only_one_worker_gets_a_job(job):
    assert claim(job.pk, "first")
    assert claim(job.pk, "second") is None
    assert Job.objects.get().worker == "first"


def test_users_see_progress(job):
    claim(job.pk, "worker").report("embedding", 0.4)
    assert Job.objects.values_list("stage", "progress").get() == ("embedding", 0.4)


def test_bad_input_fails_at_once_in_its_own_words(work, job):
    work.run = raising(InputError("The target has one class."))
    (job,) = run_jobs()
    assert (job.state, job.attempts, job.error) == (State.FAILED, 1, "The target has one class.")
    assert work.failures == [job.error]


def test_a_passing_fault_is_tried_again(work, job):
    work.run = raising(OSError("blip"))
    (job,) = run_jobs()
    assert (job.state, job.attempts, job.error, work.failures) == (State.DONE, 2, "", [])


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (ZeroDivisionError("by zero"), "unexpected error"),
        (MemoryError(), "ran out of memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "disk is full"),
    ],
)
def test_a_job_that_always_crashes_fails_with_its_reason(work, job, error, reason):
    work.run = raising(*[error] * 10)
    (job,) = run_jobs()
    assert (job.state, job.attempts) == (State.FAILED, 3)
    assert reason in job.error
    assert work.failures == [job.error]


def give_to_another_worker(job):
    record_failure(Job.objects.all(), "Presumed dead.")
    Job.objects.update(run_after=job.created_at)
    assert claim(job.pk, "another")


@pytest.mark.parametrize("take_away", [cancel, Job.delete, give_to_another_worker])
def test_an_attempt_that_lost_its_job_cannot_write(job, take_away):
    attempt = claim(job.pk, "slow")
    take_away(job)
    with pytest.raises(AttemptSuperseded), attempt.writing():
        pytest.fail("It was let in.")
    assert attempt.should_stop()


@pytest.mark.parametrize("ending", [raising(), raising(RuntimeError("late"))])
def test_a_late_outcome_leaves_the_new_attempt_alone(work, job, ending):
    work.run = lambda attempt: (give_to_another_worker(job), ending(attempt))
    execute(job.pk, "slow")
    assert Job.objects.values_list("state", "worker").get() == (State.RUNNING, "another")


def test_orderly_restarts_use_up_no_attempts(job):
    for _ in range(5):
        assert claim(job.pk, "worker")
        hand_back(Job.objects.all())
    assert Job.objects.values_list("state", "attempts").get() == (State.QUEUED, 0)


def test_retrainings_take_turns_so_that_a_prediction_finds_a_free_process(work):
    first, second = (enqueue(JobKind.TRAIN, key=task) for task in ("classification", "regression"))
    prediction = enqueue(JobKind.PREDICT)
    assert claim(second.pk, "worker") is None
    assert claim(first.pk, "worker")
    assert list(Job.objects.due()) == [prediction]
    cancel(first)
    assert claim(second.pk, "worker")
