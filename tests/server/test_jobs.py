from tests.harness.inline import run_jobs
from tests.server.cast import expect


def test_a_cancelled_profile_fails_its_dataset_and_a_retry_revives_it(owner):
    dataset = owner.add_table()
    (job,) = owner.list("jobs/", dataset=dataset, state="queued")
    expect(owner.post(f"jobs/{job['id']}/retry/"), 400)

    assert expect(owner.post(f"jobs/{job['id']}/cancel/"), 200)["state"] == "cancelled"
    assert "cancelled" in owner.read(f"datasets/{dataset}/")["error"]

    again = expect(owner.post(f"jobs/{job['id']}/retry/"), 202)
    assert owner.read(f"datasets/{dataset}/")["status"] == "pending"
    run_jobs("profile")
    assert owner.read(f"jobs/{again['id']}/")["state"] == "done"


def test_each_user_may_queue_only_so_much(owner, teammate, settings):
    settings.MAX_QUEUED_JOBS = 2
    owner.add_table(1)
    owner.add_table(2)
    refused = owner.upload(3)
    assert (refused.status_code, refused["Retry-After"]) == (429, "30")
    teammate.add_table(3)


def test_uploading_a_failed_table_again_retries_it(owner):
    dataset = owner.add_table()
    owner.post(f"jobs/{owner.list('jobs/')[0]['id']}/cancel/")
    again = expect(owner.upload(), 202)
    assert (again["id"], again["status"], again["job"]["state"]) == (dataset, "pending", "queued")
