import pytest
from django.core.management import call_command

from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.jobs.models import Job
from ranking.results.result import Status
from ranking.runner.run import Run
from ranking.runner.runner import Interrupted, Runner
from tests.harness.inline import run_jobs
from tests.server.cast import expect, names


@pytest.fixture
def catalogue(owner):
    """The names of three quick catalogue entries."""
    wanted = ("discriminant-analysis", "bayesian", "decision-tree")
    query = {"task": "classification", "runnable": "true"}
    return [owner.list("algorithms/", family=family, **query)[0]["name"] for family in wanted]


@pytest.fixture
def runs(monkeypatch):
    """Runs that take no time, for tests of what happens around them. Lists what was run."""
    ran = []

    def run(runner, name, recipe, should_stop=None):
        ran.append(name)
        return Run(name, Status.OK, {"accuracy": 0.75}, 0.01, 64, folds={"accuracy": [0.7, 0.8]})

    monkeypatch.setattr(Runner, "run", run)
    return ran


def verify(person, dataset, **body):
    return expect(person.post(f"datasets/{dataset}/verify/", body), 202)


def test_the_top_picks_are_run_and_their_scores_join_the_advice(owner, teammate, table, catalogue):
    for seed in range(1, 5):
        scores = dict(zip(["xgboost", *catalogue], [0.95, 0.9, 0.8, 0.7], strict=True))
        owner.submit(owner.add_profile(seed), scores)
    run_jobs("train")

    job = verify(teammate, table, top=2, method="average")
    assert job["algorithms"] == catalogue[:2]  # xgboost is a library, not a configuration
    run_jobs("evaluate")

    assert teammate.read(f"jobs/{job['id']}/")["state"] == "done"
    stored = owner.list("evaluations/", dataset=table, algorithm=catalogue[0])
    assert {row["metric"] for row in stored} == set(
        names(owner.list("metrics/", task="classification"))
    )
    assert {(row["source"], row["protocol"], row["rows"]) for row in stored} == {
        ("runner", "autogrd-cv", 64)
    }
    picks = owner.read(f"datasets/{table}/recommendation/")["algorithms"]
    assert {pick["name"] for pick in picks if pick["measured"]} == set(catalogue[:2])
    assert Job.objects.filter(kind="train", state="queued").exists()


@pytest.mark.slow
def test_what_has_been_run_is_not_run_again(owner, table, catalogue, runs):
    assert verify(owner, table, algorithms=catalogue[:1]) == verify(
        owner, table, algorithms=catalogue[:1]
    )
    run_jobs("evaluate")
    verify(owner, table, all=True)
    run_jobs("evaluate")
    assert sorted(runs) == sorted(
        names(owner.list("algorithms/", task="classification", runnable="true"))
    )


def test_a_timeout_is_a_status_and_not_a_number(owner, table, catalogue, monkeypatch):
    monkeypatch.setattr(
        Runner, "run", lambda _, name, recipe, **__: Run(name, Status.TIMEOUT, error="slow")
    )
    verify(owner, table, algorithms=catalogue[:1])
    run_jobs("evaluate")
    stored = owner.list("evaluations/", dataset=table)
    assert {(row["status"], row["value"], row["error"]) for row in stored} == {
        ("timeout", None, "slow")
    }


def test_cancelling_keeps_the_results_so_far(owner, table, catalogue, runs, monkeypatch):
    job, run = verify(owner, table, algorithms=catalogue), Runner.run

    def cancelled_during_the_second(runner, name, recipe, **options):
        if runs:
            expect(owner.post(f"jobs/{job['id']}/cancel/"), 200)
        return run(runner, name, recipe, **options)

    monkeypatch.setattr(Runner, "run", cancelled_during_the_second)
    run_jobs("evaluate")
    assert [row["algorithm"] for row in owner.list("evaluations/")] == catalogue[:1]


def test_reading_the_table_another_way_retracts_only_the_workers_results(
    owner, table, catalogue, runs
):
    verify(owner, table, algorithms=catalogue[:1])
    run_jobs("evaluate")
    owner.submit(table, {"xgboost": 0.8})
    expect(owner.patch(f"datasets/{table}/", {"column_types": {"a": "ignore"}}), 200)
    assert [row["algorithm"] for row in owner.list("evaluations/")] == ["xgboost"]


def test_one_algorithm_is_filled_in_wherever_there_is_a_file(
    owner, teammate, table, dataset, catalogue, runs
):
    owner.add_table(1, visibility="private")
    run_jobs("profile")
    body = {"algorithm": catalogue[0]}
    assert len(expect(teammate.post("algorithms/fill-in/", body), 202)["jobs"]) == 1
    run_jobs("evaluate")
    assert [row["dataset"] for row in owner.list("evaluations/")] == [table]
    assert expect(teammate.post("algorithms/fill-in/", body), 202)["jobs"] == []


def test_the_command_queues_the_same_work(owner, table, catalogue):
    call_command("verify", "table", "--algorithm", catalogue[0])
    call_command("verify", "--algorithm", catalogue[1])
    queued = reversed(owner.list("jobs/", kind="evaluate", dataset=table))
    assert [job["algorithms"] for job in queued] == [catalogue[:1], catalogue[1:2]]


def test_what_cannot_be_verified_is_refused_with_the_way_on(owner, table, dataset):
    def refusal(target, status=400, **body):
        return expect(owner.post(f"datasets/{target}/verify/", body), status)["detail"]

    assert "only the profile" in refusal(dataset, all=True)
    assert "pending" in refusal(owner.add_table(1), 409)
    assert "whole catalogue" in refusal(table)
    assert "not in the classification catalogue" in refusal(table, algorithms=["os.system"])
    assert "only one of" in refusal(table, top=1, all=True)


def test_a_run_that_the_machine_interrupted_is_not_stored_but_made_again(
    owner, table, catalogue, runs, monkeypatch
):
    run, kills = Runner.run, [Interrupted("The system killed it.")]

    def killed_once(runner, name, recipe, **options):
        if kills:
            raise kills.pop()
        return run(runner, name, recipe, **options)

    monkeypatch.setattr(Runner, "run", killed_once)
    job = verify(owner, table, algorithms=catalogue[:2])
    run_jobs("evaluate")
    run_jobs("evaluate")
    assert owner.read(f"jobs/{job['id']}/")["state"] == "done"
    assert runs == [catalogue[1], catalogue[0]]
    assert {row["status"] for row in owner.list("evaluations/")} == {"ok"}


@pytest.mark.parametrize(
    "old",
    [
        {"folds": []},
        {"folds": [], "value": None, "status": "failed", "error": "The process crashed (Killed)."},
    ],
)
def test_a_run_of_release_1_0_is_made_again_if_it_was_killed_or_has_no_folds(
    owner, table, catalogue, runs, old
):
    for _ in range(2):
        verify(owner, table, algorithms=catalogue[:1])
        run_jobs("evaluate")
        Evaluation.objects.update(**old)
    assert runs == catalogue[:1] * 2


def test_a_library_is_verified_with_the_settings_that_the_team_sent(owner, table, runs):
    owner.submit(table, {"lightgbm": 0.9}, params={"num_leaves": 23})
    verify(owner, table, algorithms=["LGBMClassifier"])
    run_jobs("evaluate")
    (run,) = owner.list("evaluations/", source="runner")
    assert (run["algorithm"], run["params"]) == ("lightgbm", {"num_leaves": 23})
