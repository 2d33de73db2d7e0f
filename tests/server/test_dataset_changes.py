import io

import pandas as pd
import pytest

import ranking.profiles.compute
from autogrd_kb.datasets import files
from autogrd_kb.datasets.details import tags_in_use
from autogrd_kb.datasets.models import Dataset, DatasetProfile
from autogrd_kb.datasets.profiles import queue_old_profiles
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.evaluations.store import store
from ranking.results.result import Result
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.server.cast import expect, made_up_profile, names


def during_profiling(monkeypatch, interruption):
    compute = ranking.profiles.compute.compute_profile

    def interrupted(table, **options):
        monkeypatch.setattr(ranking.profiles.compute, "compute_profile", compute)
        profile = compute(table, **options)
        interruption()
        return profile

    monkeypatch.setattr(ranking.profiles.compute, "compute_profile", interrupted)


def test_details_change_without_another_profile(owner, dataset):
    changed = expect(owner.patch(f"datasets/{dataset}/", {"name": "new", "group": "g"}), 200)
    assert (changed["name"], changed["group"], changed["status"]) == ("new", "g", "ready")


def test_a_column_is_set_aside_without_uploading_again(owner, table):
    expect(owner.patch(f"datasets/{table}/", {"column_types": {"c": "ignore"}}), 200)
    run_jobs("profile")
    assert owner.read(f"datasets/{table}/profile/")["features"] == 3


def test_a_bad_correction_leaves_the_dataset_as_it_was(owner, table):
    before = owner.read(f"datasets/{table}/")
    expect(owner.patch(f"datasets/{table}/", {"target": "nothing", "name": "new"}), 400)
    assert owner.read(f"datasets/{table}/") == before


def test_another_target_changes_a_dataset_that_has_no_results(owner):
    dataset = owner.add_table(task="classification")
    changed = expect(owner.patch(f"datasets/{dataset}/", {"target": "amount"}), 200)
    assert (changed["id"], changed["task"]) == (dataset, "regression")


def test_another_target_makes_a_relative_of_a_dataset_that_has_results(owner):
    dataset = owner.add_table(name="sales")
    owner.submit(dataset, {"xgboost": 0.9})
    new = expect(owner.patch(f"datasets/{dataset}/", {"target": "amount"}), 201)
    assert (new["name"], new["group"], new["task"]) == ("sales (amount)", "sales", "regression")
    assert owner.read(f"datasets/{dataset}/")["target"] == "label"


def test_a_profile_only_dataset_cannot_be_read_another_way(owner, dataset):
    refusal = expect(owner.patch(f"datasets/{dataset}/", {"target": "y"}), 400)
    assert "only the profile" in refusal["detail"]


def test_a_correction_during_the_job_wins(owner, monkeypatch):
    dataset = owner.add_table()
    during_profiling(monkeypatch, lambda: owner.patch(f"datasets/{dataset}/", {"target": "amount"}))
    run_jobs("profile")
    assert owner.read(f"datasets/{dataset}/profile/")["task"] == "regression"


def test_a_deletion_during_the_job_wins(owner, monkeypatch):
    dataset = owner.add_table()
    during_profiling(monkeypatch, lambda: owner.delete(f"datasets/{dataset}/"))
    run_jobs("profile")
    assert not Dataset.objects.exists()
    assert not DatasetProfile.objects.exists()


def test_deleting_removes_the_file_and_results(owner, settings, django_capture_on_commit_callbacks):
    dataset = owner.add_table()
    owner.submit(dataset, {"xgboost": 0.9})
    with django_capture_on_commit_callbacks(execute=True):
        expect(owner.delete(f"datasets/{dataset}/"), 204)
    assert not Evaluation.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("*/*"))


def test_an_old_profile_is_recomputed_only_where_the_file_is(owner, table):
    old = made_up_profile()
    old["embedding"]["version"] = 0
    without_file = owner.add_profile(profile=old)
    assert queue_old_profiles() == []
    DatasetProfile.objects.filter(pk=table).update(data=old)

    assert [job.dataset_id for job in queue_old_profiles()] == [table]
    assert owner.read(f"datasets/{table}/profile/") == old
    run_jobs("profile")

    assert owner.read(f"datasets/{table}/profile/")["embedding"]["version"] == 1
    assert owner.read(f"datasets/{without_file}/profile/") == old


def test_a_lost_file_fails_the_job_but_not_a_ready_dataset(owner, table):
    expect(owner.post(f"datasets/{table}/reprofile/"), 202)
    Dataset.objects.get().file.delete(save=False)
    (job,) = run_jobs("profile")
    assert "file is gone" in job.error
    assert owner.read(f"datasets/{table}/")["status"] == "ready"
    assert "file is gone" in expect(owner.get(f"datasets/{table}/file/"), 400)["detail"]


def graded_table():
    frame = pd.read_csv(io.BytesIO(table_csv(0)))
    return frame.assign(grade=frame.index % 5).to_csv(index=False).encode()


@pytest.mark.slow
@pytest.mark.parametrize("stated", [{}, {"task": "classification"}])
@pytest.mark.parametrize("quick_bytes", [10, 10**6], ids=["large", "small"])
def test_a_whole_number_target_corrected_to_number_is_a_new_regression_dataset(
    owner, monkeypatch, stated, quick_bytes
):
    dataset = owner.add_table(content=graded_table(), target="grade", name="wine", **stated)
    store(owner.user, [Result(dataset, "knn", "accuracy", 0.9)], source=Source.RUNNER)
    monkeypatch.setattr(files, "QUICK_BYTES", quick_bytes)
    change = {"column_types": {"grade": "numeric"}}
    new = expect(owner.patch(f"datasets/{dataset}/", change), 201)
    run_jobs("profile")
    new = owner.read(f"datasets/{new['id']}/")
    assert (new["name"], new["group"], new["task"]) == ("wine (regression)", "wine", "regression")
    assert owner.read(f"datasets/{dataset}/")["task"] == "classification"
    assert Evaluation.objects.live().get().dataset_id == dataset


def test_tags_and_notes_are_kept_searched_and_filtered(owner, teammate):
    churn = owner.add_profile(1, name="churn", tags=["Finance", " q3, finance "])
    owner.add_table(2, name="sales", tags=["finance", "weekly"], notes="From the Zürich warehouse")
    owner.add_profile(3, tags=["finance", "secret"], visibility="private")

    def found(**query):
        return names(teammate.list("datasets/", **query))

    assert owner.read(f"datasets/{churn}/")["tags"] == ["finance", "q3"]
    assert found(tag="FINANCE") == ["sales", "churn"]
    assert found(tag=["finance", "q3"]) == found(search="q3 CHURN") == ["churn"]
    assert found(search="warehouse") == ["sales"]
    assert found(tag="secret") == found(search="secret") == []
    assert tags_in_use(teammate.user) == {"finance": 2, "q3": 1, "weekly": 1}

    changed = expect(owner.patch(f"datasets/{churn}/", {"tags": [], "notes": "a\r\nb"}), 200)
    assert (changed["tags"], changed["notes"]) == ([], "a\nb")


@pytest.mark.parametrize(
    "bad", [{"tags": ["x" * 51]}, {"tags": list(map(str, range(31)))}, {"notes": "x" * 10_001}]
)
def test_tags_and_notes_have_limits(owner, dataset, bad):
    expect(owner.patch(f"datasets/{dataset}/", bad), 400)


@pytest.mark.parametrize("visibility", ["team", "private"])
def test_a_renamed_dataset_stays_with_its_corrected_copy(owner, visibility):
    dataset = owner.add_table(name="sales", visibility=visibility)
    owner.submit(dataset, {"xgboost": 0.9})
    copy = expect(owner.patch(f"datasets/{dataset}/", {"target": "amount"}), 201)
    renamed = expect(owner.patch(f"datasets/{dataset}/", {"name": "sales-2024"}), 200)
    assert renamed["group"] == copy["group"] == "sales"


def admin_form(admin, client, dataset):
    """Opens the admin's form now, and gives a function that saves it later."""
    client.force_login(admin.user)
    page = f"/admin/datasets/dataset/{dataset}/change/"
    shown = {
        field.name: field.value() or "" for field in client.get(page).context["adminform"].form
    }
    return lambda **typed: client.post(page, shown | typed, follow=True).text


def test_an_admins_form_that_was_opened_earlier_does_not_share_a_dataset(
    owner, dataset, admin, client
):
    save = admin_form(admin, client, dataset)
    owner.patch(f"datasets/{dataset}/", {"visibility": "private"})
    for stamp in ({}, {"stamp": ""}):
        assert "changed since this form was opened" in save(source="here", **stamp)
    assert Dataset.objects.values_list("visibility", "source").get() == ("private", "")

    assert "successfully" in admin_form(admin, client, dataset)(visibility="team", tag_names="A, b")
    assert (Dataset.objects.get().is_shared, Dataset.objects.get().tag_names) == (True, ("a", "b"))


def test_the_admin_refuses_on_the_form_to_make_a_starter_dataset_private(dataset, admin, client):
    Dataset.objects.update(origin="starter")
    page = admin_form(admin, client, dataset)(visibility="private")
    assert "keeps its name and visibility" in page
    assert "successfully" not in page


def test_a_teams_group_takes_in_no_starter_dataset_of_the_same_name(owner):
    starter = Dataset.objects.create(name="churn", group="churn", origin="starter")
    assert list(Dataset.objects.in_group("churn")) == [starter]
    own = owner.add_profile(name="churn")
    assert [each.pk for each in Dataset.objects.in_group("churn")] == [own]
    expect(owner.patch(f"datasets/{own}/", {"visibility": "private"}), 200)
    assert Dataset.objects.get(pk=starter.pk).group == "churn"


@pytest.mark.parametrize(("has_results", "rows"), [(True, 81), (False, 80)])
def test_a_dataset_of_release_1_1_keeps_its_rows_unless_corrected_without_results(
    owner, has_results, rows
):
    frame = pd.read_csv(io.BytesIO(table_csv(0)))
    totalled = pd.concat([frame, frame.sum(numeric_only=True).to_frame().T.assign(c="Total")])
    pk = owner.add_table(content=totalled.to_csv(index=False).encode(), target="amount")
    stored = Dataset.objects.get(pk=pk)
    assert stored.rows == 80 and stored.options == {"target": "amount"}
    del stored.layout["reader_version"]
    stored.save()

    run_jobs("profile")
    assert Dataset.objects.get(pk=pk).rows == 81
    if has_results:
        store(None, [Result(pk, "ridge", "rmse", 1.0)], source=Source.RUNNER)
    expect(owner.patch(f"datasets/{pk}/", {"column_types": {"b": "ignore"}}), 200)
    assert Dataset.objects.get(pk=pk).rows == rows
