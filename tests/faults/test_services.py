"""Redis and PostgreSQL go away and come back, or are forgotten."""

import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg2
import pytest

from autogrd_kb.operations.postgres import TIMEOUT_SECONDS
from tests.faults.scene import Scene
from tests.harness.contributions import results_for, status_of, upload
from tests.harness.processes import family_of

pytestmark = [pytest.mark.live, pytest.mark.slow, pytest.mark.team]
PROMPT_SECONDS = 20  # a publish is bounded to one second; an unbounded one would never return


@pytest.fixture(scope="module")
def shared_scene(make_shared_server, tmp_path_factory):
    return Scene(make_shared_server, "team", tmp_path_factory.mktemp("traps"))


@contextmanager
def killed(redis):
    redis.kill()
    try:
        yield
    finally:
        redis.start()


@contextmanager
def frozen(redis):
    redis.freeze()
    try:
        yield
    finally:
        redis.thaw()


@pytest.mark.parametrize("outage", [killed, frozen])
def test_without_redis_users_are_served_and_jobs_catch_up_later(scene, outage):
    with outage(scene.server.redis):
        started = time.monotonic()
        dataset = upload(scene.api)
        scene.submit(scene.datasets[0])
        assert time.monotonic() - started < PROMPT_SECONDS
        assert scene.advice(scene.datasets[0])["algorithms"]
        assert status_of(scene.api, dataset) == "pending"
        reply = scene.server.probe()
        assert (reply.status_code, reply.json()["checks"]["broker"]) == (503, False)
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"


def test_messages_flushed_from_redis_are_sent_again(scene):
    busy = [scene.catch_training(), scene.catch_profile()[0]]
    datasets = [upload(scene.api) for _ in range(3)]
    assert scene.server.redis.client.llen("main") > 0
    scene.server.redis.client.flushall()
    for caught in busy:
        caught.release()
    scene.assert_caught_up()
    assert {status_of(scene.api, dataset) for dataset in datasets} == {"ready"}


def test_a_frozen_postgres_gives_a_503_and_a_slow_one_is_waited_for(scene, postgres):
    with postgres.frozen():
        for _ in range(2):  # on a kept connection, and perhaps on a new one
            reply = scene.api.get("datasets/", timeout=60)
            assert (reply.status_code, reply.json()["code"]) == (503, "database_unavailable")
    with closing(psycopg2.connect(scene.server.environment["DATABASE_URL"])) as other:
        other.cursor().execute("LOCK TABLE datasets_tag")
        threading.Timer(3 * TIMEOUT_SECONDS, other.rollback).start()
        assert scene.api.get("datasets/").status_code == 200
    dataset = upload(scene.api)
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"


def test_two_imports_at_once_store_each_result_once(scene):
    """They meet the same datasets, and the same new algorithms, in opposite orders."""
    names = [scene.api.get(f"datasets/{each}/").json()["name"] for each in scene.datasets]
    rows = [f"{name},ours-{n},boosting,accuracy,0.{n + 50}" for name in names for n in range(20)]
    stored = "SELECT count(*) FROM evaluations_evaluation WHERE source = 'imported'"

    def send(lines):
        text = "\n".join(["dataset,algorithm,family,metric,value", *lines])
        return scene.api.post("evaluations/import/", files={"file": ("results.csv", text)})

    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(send, [rows, rows[::-1], rows]))
    assert [reply.text for reply in replies if not reply.is_success] == []
    assert scene.server.sql(stored) == [(len(rows),)]


@pytest.mark.parametrize("command", ["serve --port 0", "manage prune", "manage export kb.zip"])
def test_with_database_url_forgotten_the_servers_folder_is_refused(scene, command, tmp_path):
    shutil.copytree(scene.server.folder / "files", tmp_path / "files")
    before = sorted((tmp_path / "files").rglob("*"))
    for path in before:
        os.utime(path, (0, 0))
    forgetful = {"DATABASE_URL": "", "REDIS_URL": "", "AUTOGRD_DATA_DIR": str(tmp_path)}
    done = subprocess.run(
        ["autogrd", *command.split()],
        env=scene.server.environment | forgetful,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 2
    assert "belongs to another database (kb_" in done.stderr
    assert sorted((tmp_path / "files").rglob("*")) == before
    assert not (tmp_path / "kb.zip").exists()


def test_without_postgres_replies_are_a_clear_503_and_then_all_recovers(scene, postgres):
    caught, dataset = scene.catch_profile()
    processes = family_of(scene.server.serving.process.pid)
    results = results_for(scene.datasets[0])
    with killed(postgres):
        caught.release()  # into a database that is not there
        for reply in (scene.api.get("datasets/"), scene.api.post("evaluations/", json=results)):
            assert (reply.status_code, reply.json()["code"]) == (503, "database_unavailable")
            assert reply.headers["Retry-After"]
        assert scene.server.probe("/healthz").status_code == 200
        assert scene.server.probe("/readyz").json()["checks"]["database"] is False

    for _ in range(2):
        assert scene.api.post("evaluations/", json=results).is_success
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"
    stored = f"SELECT count(*) FROM evaluations_evaluation WHERE key = '{results[0]['key']}'"
    assert scene.server.sql(stored) == [(1,)]
    assert all(process.is_running() for process in processes)
