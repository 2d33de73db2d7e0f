import gzip
import io

import pandas as pd
import pytest

from autogrd_kb.datasets import files
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.jobs.models import Job
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.server.cast import expect, made_up_profile, names, places


def test_an_upload_is_pending_until_a_worker_has_profiled_it(owner):
    added = expect(owner.upload(file_name="churn.csv.gz", content=gzip.compress(table_csv(0))), 202)
    assert (added["name"], added["status"], added["job"]["state"]) == ("churn", "pending", "queued")
    refusal = expect(owner.get(f"datasets/{added['id']}/profile/"), 409)
    assert (refusal["code"], refusal["status"]) == ("not_ready", "pending")

    run_jobs("profile")

    ready = owner.read(f"datasets/{added['id']}/")
    assert (ready["status"], ready["task"], ready["rows"]) == ("ready", "classification", 80)
    assert names(ready["columns"]) == ["a", "b", "c", "amount", "label"]
    assert len(owner.read(f"datasets/{added['id']}/profile/")["embedding"]["values"]) == 105


def test_a_continuous_target_makes_a_regression_dataset(owner):
    assert expect(owner.upload(target="amount"), 202)["task"] == "regression"


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"target": "lable"}, "label"),
        ({"target": "amount", "task": "classification"}, "regression"),
        ({"task": "clustering"}, "task"),
        ({"visibilty": "private"}, "Did you mean 'visibility'"),
        ({"name": "two\nlines"}, "one line"),
        ({"column_types": "[1]"}, "JSON object"),
        ({"column_types": '{"a": "colour"}'}, "colour"),
    ],
)
def test_a_bad_upload_is_refused_at_once_and_leaves_nothing(owner, settings, upload, cause):
    assert cause in expect(owner.upload(**upload), 400)["detail"]
    assert not Dataset.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("*/*"))


def test_a_file_past_the_limit_is_refused(owner, monkeypatch):
    monkeypatch.setenv("AUTOGRD_MAX_BYTES", "1000")
    assert "AUTOGRD_MAX_BYTES" in expect(owner.upload(), 400)["detail"]


def test_a_large_unreadable_file_ends_as_failed_and_can_be_corrected(owner, monkeypatch):
    monkeypatch.setattr(files, "QUICK_BYTES", 10)
    dataset = owner.add_table(content=table_csv(0) + b"1,2\n")
    run_jobs("profile")
    refusal = expect(owner.get(f"datasets/{dataset}/recommendation/"), 409)
    assert refusal["status"] == "failed"
    assert "82" in refusal["error"]

    other = owner.add_table(target="lable")
    run_jobs("profile")
    assert expect(owner.patch(f"datasets/{other}/", {"target": "label"}), 200)["error"] == ""
    run_jobs("profile")
    assert owner.read(f"datasets/{other}/")["status"] == "ready"


def test_the_same_upload_again_is_the_same_dataset(owner, settings):
    assert owner.add_table() == owner.add_table()
    assert Job.objects.count() == len(list(settings.MEDIA_ROOT.glob("*/*"))) == 1


def test_the_same_table_in_another_format_is_recognised_and_grouped(owner, teammate):
    original = owner.add_table(name="sales")
    parquet = pd.read_csv(io.BytesIO(table_csv(0))).to_parquet()
    copy = expect(teammate.upload(content=parquet, file_name="mine.parquet"), 202)
    assert (copy["duplicate_of"], copy["group"]) == (original, "sales")


def test_a_table_with_the_same_columns_is_offered_the_group(owner):
    owner.add_table(1, name="january", group="sales")
    february = expect(owner.upload(2, name="february"), 202)
    assert (february["offered_group"], february["group"]) == ("sales", "")
    assert february["duplicate_of"] is None


def test_a_private_dataset_shows_in_no_one_elses_notices(owner, teammate):
    owner.add_table(name="secret", visibility="private")
    copy = expect(teammate.upload(), 202)
    assert (copy["duplicate_of"], copy["offered_group"], copy["group"]) == (None, None, "")


def test_a_profile_alone_makes_a_ready_dataset_and_comes_back_unchanged(owner):
    profile = made_up_profile(3)
    added = expect(owner.post("datasets/", {"name": "payroll", "profile": profile}), 202)
    assert (added["status"], added["has_file"], added["visibility"]) == ("ready", False, "team")
    assert owner.read(f"datasets/{added['id']}/profile/") == profile
    assert owner.add_profile(3, name="payroll") == added["id"]


def test_a_profile_is_checked_strictly(owner):
    profile = made_up_profile() | {"column_names": ["salary"]}
    assert places(expect(owner.post("datasets/", {"profile": profile}), 400)) == [(None, "profile")]
    wrong_task = {"profile": made_up_profile(), "task": "regression"}
    assert places(expect(owner.post("datasets/", wrong_task), 400)) == [(None, "task")]


def test_an_older_clients_profile_is_accepted(owner):
    profile = {name: made_up_profile()[name] for name in ("format", "task", "rows", "features")}
    dataset = owner.add_profile(profile=profile | {"classes": 2})
    assert owner.list(f"datasets/{dataset}/similar/") == []


def test_the_list_is_filtered_and_paged(owner, teammate):
    for seed in range(3):
        owner.add_profile(seed)
    teammate.add_profile(7, "regression", group="Houses")
    assert names(owner.list("datasets/", task="regression")) == ["table-7"]
    assert names(owner.list("datasets/", search="hous")) == ["table-7"]
    first = owner.read("datasets/", mine="true", page_size=2)
    assert (first["count"], first["previous"]) == (3, None)
    assert names(owner.client.get(first["next"]).json()["results"]) == ["table-0"]
    assert places(expect(owner.get("datasets/", task="x"), 400)) == [(None, "task")]


def test_similar_datasets_come_nearest_first_within_the_task(owner, teammate):
    def add(person, name, first_value, task="classification", **fields):
        profile = made_up_profile(task=task, values=[first_value] + [0.0] * 104)
        return person.add_profile(name=name, profile=profile, **fields)

    centre = add(owner, "centre", 0)
    add(owner, "far", -0.75)
    add(owner, "near", 0.25)
    add(owner, "other task", 0, "regression")
    add(teammate, "hidden", 0, visibility="private")
    similar = owner.list(f"datasets/{centre}/similar/")
    assert [(each["name"], each["distance"]) for each in similar] == [("near", 0.25), ("far", 0.75)]


def test_the_file_comes_back_as_an_attachment(owner, viewer):
    dataset = owner.add_table(file_name="<b>ünï.csv")
    reply = viewer.get(f"datasets/{dataset}/file/")
    assert reply.getvalue() == table_csv(0)
    assert reply["Content-Disposition"] == "attachment; filename*=utf-8''%3Cb%3E%C3%BCn%C3%AF.csv"


def test_adding_a_table_again_keeps_what_was_typed_both_times(owner):
    first = owner.add_table(tags=["old"], notes="Sampled.", source="the warehouse")
    for typed in (
        {"tags": ["new"], "notes": "Cleaned.", "source": "the lake"},
        {"notes": "Cleaned."},
    ):
        again = expect(owner.upload(**typed), 202)
        assert (again["id"], again["tags"], again["source"]) == (first, ["new", "old"], "the lake")
        assert again["notes"] == "Sampled.\n\nCleaned."
