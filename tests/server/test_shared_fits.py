"""A fit's members as jobs, and a fit's turns. tests/faults has them on real workers."""

import pytest

from autogrd_kb.fit_cache.models import CachedFit
from autogrd_kb.fits.members import MemberJobs
from autogrd_kb.jobs import execution, presence
from autogrd_kb.jobs.control import require_room
from autogrd_kb.jobs.models import Job
from ranking.runner.cross_fit import FoldData
from tests.harness.inline import run_jobs
from tests.harness.seeded_plan import SEEDS, next_seed, seed_of
from tests.server.cast import expect


@pytest.fixture
def fitted(monkeypatch):
    """The seed of the member of each fold that is fitted. Every member is worth a job."""
    seeds, real = [], FoldData.fit
    monkeypatch.setattr("ranking.fitting.plan.Plan.next", next_seed)
    monkeypatch.setattr("ranking.fitting.shared_search.LEAST_SECONDS", 0)
    monkeypatch.setattr("autogrd_kb.fits.members.LOOK_SECONDS", 0)
    monkeypatch.setattr("autogrd_kb.fits.journal.SAVE_SECONDS", 0)
    monkeypatch.setattr(
        FoldData, "fit", lambda d, task, *m: seeds.append(seed_of(task)) or real(d, task, *m)
    )
    return seeds


def start(person, dataset, **asked):
    return expect(person.post(f"datasets/{dataset}/fit/", {"budget": 3600} | asked), 202)


def after_each_hand_out(monkeypatch, act):
    real = MemberJobs.hand_out
    monkeypatch.setattr(MemberJobs, "hand_out", lambda jobs, task: real(jobs, task) or act())


def test_members_jobs_are_seen_by_nobody_and_leave_only_their_folds(
    owner, admin, table, fitted, monkeypatch
):
    def help_at_once():
        helped.extend(run_jobs("member"))
        assert "member" not in {each["kind"] for each in admin.list("jobs/")}
        expect(owner.get(f"jobs/{helped[-1].pk}/"), 404)

    def note(job, **signal):
        ended.append(job.kind)

    helped, ended, job = [], [], start(owner, table)
    presence.announce("evaluate@here:1", "evaluate", slots=2)
    after_each_hand_out(monkeypatch, help_at_once)
    execution.job_ended.connect(note)
    run_jobs("fit")
    assert owner.read(f"fits/{job['fit']}/")["state"] == "ready"
    assert ([each.state for each in helped], ended) == (["done"] * 3, ["fit"])
    assert all(0 < fitted.count(seed) <= 5 for seed in SEEDS)
    assert not Job.objects.filter(kind="member").exists()
    assert list(CachedFit.objects.values_list("job", flat=True)) == [None] * len(SEEDS)


def test_members_count_against_no_limit_let_others_go_first_and_end_with_their_fit(
    owner, teammate, table, fitted, monkeypatch, settings
):
    def look_and_cancel():
        settings.MAX_QUEUED_JOBS = 2
        require_room(Job.objects.get(pk=job["id"]).owner)
        assert [each.kind for each in Job.objects.due()] == ["member"]
        start(teammate, table)
        assert [each.kind for each in Job.objects.due()] == ["fit"]
        assert CachedFit.objects.filter(job=job["id"]).exists()
        expect(owner.post(f"jobs/{job['id']}/cancel/"), 200)

    job = start(owner, table)
    presence.announce("evaluate@here:1", "evaluate", slots=2)
    after_each_hand_out(monkeypatch, look_and_cancel)
    execution.run(execution.claim(job["id"], "here"))
    assert owner.read(f"jobs/{job['id']}/")["state"] == "cancelled"
    assert not (Job.objects.filter(kind="member").exists() or CachedFit.objects.exists())


@pytest.mark.slow
def test_two_long_fits_take_turns_on_one_worker(owner, teammate, table, fitted, monkeypatch):
    monkeypatch.setattr("autogrd_kb.fits.journal.TURN_SECONDS", 0)
    after_each_hand_out(monkeypatch, lambda: pytest.fail("There is no worker to spare."))
    presence.announce("evaluate@here:1", "evaluate")
    jobs, turns = [start(owner, table), start(teammate, table, seed=1)], []
    while Job.objects.filter(kind="fit").unfinished():
        for job in jobs:
            before = len(fitted)
            execution.run(execution.claim(job["id"], "here"))
            turns += set(fitted[before:])
    assert turns == [seed for seed in SEEDS for _ in jobs]
    assert (
        list(Job.objects.filter(kind="fit").values_list("state", "attempts")) == [("done", 1)] * 2
    )
