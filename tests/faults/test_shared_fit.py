"""A group's fit, and its challenger, on workers that share only PostgreSQL, Redis and S3."""

import io
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ranking.fitting import storage
from tests.harness.contributions import status_of, upload
from tests.harness.processes import family_of, kill_all, wait_until
from tests.harness.server import ROOT
from tests.harness.services import ObjectStore

pytestmark = [pytest.mark.live, pytest.mark.slow, pytest.mark.team]


def month(number, rows=200):
    random = np.random.default_rng(number)
    days = pd.Timestamp(2024, number, 1) + pd.to_timedelta(np.arange(rows) % 28, "D")
    x, other = random.normal(size=(2, rows)).round(4)
    label = np.where(4 * x + random.logistic(size=rows) > 0, "yes", "no")
    return pd.DataFrame({"day": days, "x": x, "other": other, "label": label})


class Team:
    def __init__(self, server, store, folder):
        self.server, self.store, self.folder = server, store, folder
        self.traps = folder / "traps"
        self.traps.mkdir()
        server.manage("prepare")
        server.spawn_web()
        server.spawn("autogrd", "manage", "sweep")
        self.start_worker("main", "main", processes=2)
        server.wait_until_ready("/healthz")
        self.api = server.api()

    def start_worker(self, name, queue="evaluate", processes=1):
        more = {"WATCHED_EVALUATOR": name} if queue == "evaluate" else {}
        return self.server.spawn(
            *("python", "-m", "workers", queue, "--processes", str(processes)),
            AUTOGRD_DATA_DIR=str(self.folder / name),
            PYTHONPATH=os.pathsep.join([str(Path(__file__).parent / "traps"), str(ROOT)]),
            TRAPS=str(self.traps),
            **more,
        )

    def kill(self, worker):
        """Then do as if the half minute had passed after which it is given up for dead."""
        kill_all(family_of(pid := worker.process.pid))
        self.server.sql(f"DELETE FROM jobs_process WHERE name LIKE '%:{pid}'")
        self.server.sql(
            f"UPDATE jobs_job SET heartbeat_at = '2001-01-01' WHERE worker LIKE '%:{pid}'"
        )

    def add(self, number):
        files = {"file": (f"month-{number}.csv", month(number).to_csv(index=False).encode())}
        fields = {"target": "label", "group": "churn"}
        return self.api.post("datasets/", files=files, data=fields).raise_for_status().json()["id"]

    def start_fit(self):
        return self.api.post("groups/fit/?group=churn", json={"budget": 3600}).json()

    def folds(self):
        """How many each worker has begun of each member, by (worker, seed)."""
        failed = "SELECT error FROM jobs_job WHERE state = 'failed' AND kind = 'member'"
        assert all("stopped answering" in error for (error,) in self.server.sql(failed))
        begun = (each.name.split("-") for each in self.traps.glob("fold-*"))
        return Counter((worker, int(seed)) for _, worker, seed, *_ in begun)

    def count(self, rows):
        return self.server.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def predictions(self, fit):
        file = self.api.get(f"fits/{fit}/file/").raise_for_status().content
        model = storage.load(io.BytesIO(file))
        return model.blend.output(model.layout.parse(month(3)))


@pytest.fixture
def team(make_server, tmp_path):
    pytest.importorskip("storages")
    with ObjectStore() as store:
        server = make_server("team", start=False, AUTOGRD_SECRET_KEY="k" * 50, **store.environment)
        yield Team(server, store, tmp_path)


def test_workers_share_a_fit_and_outlive_each_other(team):
    workers = {name: team.start_worker(name) for name in ("one", "two")}
    for number in (1, 2):
        team.add(number)
    team.server.wait_until_idle()
    slots = "SELECT slots FROM jobs_process WHERE duty != 'sweeper' ORDER BY duty"
    wait_until(lambda: team.server.sql(slots) == [(1,), (1,), (2,)], "two evaluators and a worker")

    fit = check_that_a_fit_resumes_after_each_worker_is_killed(team, workers)
    check_that_one_worker_builds_the_same_model(team, fit)
    check_that_two_uploads_at_once_and_a_kill_make_one_challenger(team, fit)


def check_that_a_fit_resumes_after_each_worker_is_killed(team, workers):
    gates = {seed: team.traps / f"gate-{seed}" for seed in (1, 3, 4)}
    for seed, folds_let_through in ((1, "0"), (3, "2"), (4, "0")):
        gates[seed].write_text(folds_let_through)
    job = team.start_fit()
    wait_until(lambda: sorted(team.folds().values()) == [1, 3, 5], "a helper to be in mid-member")
    leader, helper = (name for name, seed in sorted(team.folds(), key=lambda f: f[1]) if seed < 3)
    assert team.folds() == {(leader, 1): 1, (helper, 2): 5, (helper, 3): 3}

    other = upload(team.api)
    wait_until(lambda: status_of(team.api, other) == "ready", "a profile while both are busy")

    team.kill(workers[helper])
    gates[1].unlink()
    gates[3].unlink()
    wait_until(lambda: team.folds()[leader, 4], "the fit's own worker to go on alone")
    team.kill(workers[leader])
    gates[4].unlink()
    team.start_worker("three")
    team.server.wait_until_idle()

    done = team.api.get(f"jobs/{job['id']}/").json()
    assert (done["state"], done["attempts"]) == ("done", 2)
    assert {seed for name, seed in team.folds() if name == leader} == {1, 3, 4}
    assert {seed for name, seed in team.folds() if name == "three"} == {4}
    # Nothing is left that holds the snapshots' rows, or predictions of them.
    assert not team.store.keys("files/fit-cache/")
    assert not team.count("jobs_job WHERE kind = 'member'")
    return job["fit"]


def check_that_one_worker_builds_the_same_model(team, shared):
    alone = team.start_fit()["fit"]
    team.server.wait_until_idle()
    assert {seed for name, seed in team.folds() if name == "three"} == {1, 2, 3, 4}
    assert np.array_equal(team.predictions(alone), team.predictions(shared))


def check_that_two_uploads_at_once_and_a_kill_make_one_challenger(team, fit):
    team.api.post(f"fits/{fit}/promote/", json={}).raise_for_status()
    team.api.patch("groups/status/?group=churn", json={"challengers": "build"}).raise_for_status()
    team.server.wait_until_idle()
    (team.traps / "hold-watch").touch()
    with ThreadPoolExecutor(2) as uploads:
        _, april = uploads.map(team.add, (3, 4))
    (caught,) = wait_until(lambda: list(team.traps.glob("caught-watch-*")), "a watch job")
    kill_all(family_of(int(caught.name.rpartition("-")[2])))
    team.server.wait_until_idle()

    assert team.count("jobs_job WHERE kind = 'watch' AND attempts = 2 AND state = 'done'") == 1
    challengers = "groups_challenger JOIN fits_fittedmodel m ON m.id = model_id"
    assert team.server.sql(f"SELECT m.dataset_id, m.state FROM {challengers}") == [(april, "ready")]
    assert team.count("groups_snapshotcheck") == 2
