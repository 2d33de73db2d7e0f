"""Workers that die, race, or find that their job has changed under them."""

import pytest

from ranking.catalogue import configurations
from ranking.vocabulary.tasks import Task
from tests.harness.contributions import status_of, upload
from tests.harness.processes import family_of, is_alive, kill_all, wait_until

pytestmark = [pytest.mark.live, pytest.mark.slow]
RESUME_SECONDS = 90


def kill_pool_processes(scene, caught):
    kill_all([each.process for each in caught])


def kill_worker(scene, caught):
    kill_all(family_of(caught[0].process.ppid()))


def kill_server(scene, caught):
    kill_all(family_of(scene.server.serving.process.pid))
    scene.server.start()


@pytest.mark.parametrize("kill", [kill_pool_processes, kill_worker, kill_server])
def test_an_embedding_and_a_retraining_resume_after_sigkill(scene, kill):
    training = scene.catch_training()
    profiling, dataset = scene.catch_profile()
    kill(scene, [training, profiling])

    def resumed():
        return all(scene.job(each.job, "attempts") == (2,) for each in (training, profiling))

    wait_until(resumed, "both jobs to resume", RESUME_SECONDS)
    scene.assert_caught_up()
    assert scene.job(training.job) == scene.job(profiling.job) == ("done", 2)
    assert scene.advice(dataset)["algorithms"]


def test_work_goes_on_after_idle_processes_are_killed(scene):
    kill_all(scene.server.pool())
    dataset = upload(scene.api)
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"


def test_ctrl_c_hands_a_running_job_back(scene):
    caught, dataset = scene.catch_profile()
    assert scene.server.stop() == 0
    left = scene.job(caught.job)
    scene.server.start()
    assert not is_alive(caught.process)
    assert left == ("queued", 0)
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"


def test_a_job_that_always_kills_its_process_ends_as_failed(scene):
    (scene.traps / "die-profile").touch()
    dataset = upload(scene.api)
    scene.server.wait_until_idle()
    failed = scene.api.get(f"datasets/{dataset}/").json()
    assert failed["status"] == "failed"
    assert "lack of memory" in failed["error"]
    assert "SIGKILL" in failed["error"]
    assert scene.server.sql(f"SELECT attempts FROM jobs_job WHERE dataset_id = {dataset}") == [(3,)]


def test_a_worker_given_up_for_dead_cannot_put_back_an_older_model(scene):
    slow = scene.catch_training()
    slow.file.write_text("silent")
    scene.submit(scene.datasets[1])
    scene.server.sql(f"UPDATE jobs_job SET heartbeat_at = '2001-01-01' WHERE id = {slow.job}")
    scene.assert_caught_up()  # by the pool's other process
    newest = scene.served()
    slow.release()
    wait_for_stop(scene, slow)
    assert scene.served() == newest
    scene.assert_caught_up()


def test_duplicate_and_late_messages_change_nothing(scene):
    caught, dataset = scene.catch_profile()
    send = (
        "from autogrd_kb.jobs import broker;"
        "broker.send(*Job.objects.all(), Job(pk=10**6, kind='train'))"
    )
    finished = "SELECT id, state, attempts FROM jobs_job WHERE finished_at IS NOT NULL ORDER BY id"
    before = scene.server.sql(finished)
    scene.server.manage("shell", "-c", send)
    # Messages are taken in order, so once a later job is done, those have all been read.
    later = upload(scene.api)
    wait_until(lambda: status_of(scene.api, later) == "ready")
    caught.release()
    scene.assert_caught_up()
    assert scene.job(caught.job) == ("done", 1)
    assert scene.server.sql(finished)[: len(before)] == before
    assert status_of(scene.api, dataset) == "ready"


def test_a_dataset_deleted_during_its_job_stays_deleted(scene):
    caught, dataset = scene.catch_profile()
    ((file,),) = scene.server.sql(f"SELECT file FROM datasets_dataset WHERE id = {dataset}")
    assert (scene.server.folder / "files" / file).exists()
    assert scene.api.delete(f"datasets/{dataset}/").status_code == 204
    caught.release()
    wait_for_stop(scene, caught)
    assert scene.api.get(f"datasets/{dataset}/").status_code == 404
    assert not scene.server.sql(f"SELECT 1 FROM datasets_datasetprofile WHERE dataset_id={dataset}")
    assert not (scene.server.folder / "files" / file).exists()


def test_a_dataset_corrected_during_its_job_gets_the_new_profile(scene):
    caught, dataset = scene.catch_profile()
    reply = scene.api.patch(f"datasets/{dataset}/", json={"target": "amount", "task": "regression"})
    assert reply.is_success, reply.text
    caught.release()
    scene.assert_caught_up()
    assert status_of(scene.api, dataset) == "ready"
    assert scene.api.get(f"datasets/{dataset}/profile/").json()["task"] == "regression"


def test_a_long_evaluation_holds_up_neither_an_embedding_nor_a_retraining(scene):
    algorithm = next(
        each.name for each in configurations(Task.CLASSIFICATION) if each.interpretable
    )

    def verify():
        for dataset in scene.datasets:
            reply = scene.api.post(f"datasets/{dataset}/verify/", json={"algorithms": [algorithm]})
            assert reply.is_success, reply.text

    caught = scene.catch("evaluate", verify)
    version = scene.served()
    dataset = upload(scene.api)
    scene.submit(dataset)
    wait_until(lambda: status_of(scene.api, dataset) == "ready" and scene.served() > version)
    assert scene.job(caught.job) == ("running", 1)
    caught.release()
    scene.assert_caught_up()


def test_a_second_retraining_leaves_the_last_process_to_other_work(scene):
    caught = scene.catch_training()
    send = (
        "from autogrd_kb.jobs.queue import enqueue;enqueue('train', payload={'task': 'regression'})"
    )
    scene.server.manage("shell", "-c", send)
    dataset = upload(scene.api)  # its message comes later, so the other has been read
    wait_until(lambda: status_of(scene.api, dataset) == "ready")
    waiting = "SELECT state FROM jobs_job WHERE kind = 'train' AND key = ''"
    assert scene.server.sql(waiting) == [("queued",)]
    caught.release()
    scene.assert_caught_up()
    assert scene.server.sql(waiting) == [("done",)]


def test_a_damaged_model_gives_way_to_the_one_before_and_is_rebuilt(scene):
    scene.submit(scene.datasets[0])
    scene.server.wait_until_idle()
    damaged = scene.served("m.id")
    scene.server.stop()  # or the web processes would still have it in memory
    scene.server.sql(
        f"UPDATE advice_trainedmodel SET artefact = substr(artefact, 1, 99) WHERE id = {damaged}"
    )
    scene.server.start()
    rebuilding = scene.catch("train", lambda: scene.advice(scene.datasets[0]))
    assert scene.advice(scene.datasets[0])["algorithms"]
    assert scene.served("m.id") < damaged
    rebuilding.release()
    scene.assert_caught_up()
    assert scene.served("m.id") > damaged


def wait_for_stop(scene, caught):
    def logged():
        lines = scene.server.log().splitlines()
        return any("Job stopped" in line and f'"job_id": {caught.job},' in line for line in lines)

    wait_until(logged, "the attempt to find that it has lost its job")
