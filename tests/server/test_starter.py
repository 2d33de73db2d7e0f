import pytest

from autogrd_kb.advice import starter
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import retrain_everything
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.jobs.models import Job
from ranking.starter.pack import Pack, load_pack
from tests.harness.inline import run_jobs
from tests.server.cast import expect, names, result

pytestmark = pytest.mark.django_db


@pytest.fixture
def tables(monkeypatch):
    """Three of the pack's tables stand in for it."""
    few = tuple(t for t in load_pack().tables if t.profile.task == "classification")[:3]
    monkeypatch.setattr(starter, "load_pack", lambda: Pack("first", few))
    return few


@pytest.mark.slow
def test_the_whole_pack_advises_at_once_without_training(viewer):
    pack = load_pack()
    assert starter.load_starter()
    assert viewer.read("datasets/", origin="starter")["count"] == len(pack.tables)
    first = pack.tables[0]
    (stored,) = viewer.list("datasets/", name=first.name)
    answer = viewer.read(f"datasets/{stored['id']}/recommendation/")
    assert answer["enough_evidence"]
    assert answer["similar"]
    assert stored["id"] not in [near["id"] for near in answer["similar"]]
    scores = {run.algorithm: run.scores.get(answer["metric"]) for run in first.runs}
    best = answer["algorithms"][0]
    assert best["measured"] == scores[best["name"]]

    assert not Job.objects.exists()
    retrain_everything()
    run_jobs("train")
    assert set(TrainedModel.objects.values_list("version", "prebuilt")) == {(1, True)}


def test_loading_again_changes_nothing_and_brings_no_deleted_dataset_back(admin, tables):
    starter.load_starter()
    expect(admin.delete(f"datasets/{Dataset.objects.first().pk}/"), 204)
    before = list(Evaluation.objects.values_list("pk"))
    assert not starter.load_starter()
    assert list(Evaluation.objects.values_list("pk")) == before


def test_the_environment_can_leave_it_out(tables, monkeypatch):
    monkeypatch.setenv("AUTOGRD_STARTER", "0")
    assert not starter.load_starter()
    assert not Dataset.objects.exists()


def test_once_left_out_it_stays_out_but_the_teams_results_stay(owner, admin, tables):
    starter.load_starter()
    expect(owner.post("evaluations/", result(tables[0].name)), 201)
    starter.leave_out_starter(admin.user)
    assert not starter.load_starter()
    assert names(owner.list("datasets/")) == [tables[0].name]
    assert [row["submitter"] for row in owner.list("evaluations/")] == ["olga"]
    assert Job.objects.filter(kind="train", state="queued").count() == 2


@pytest.mark.slow
def test_a_newer_pack_replaces_the_older_and_retrains_with_the_teams_results(owner, tables):
    starter.load_starter()
    kept = expect(owner.post("evaluations/", result(tables[0].name)), 201)
    count = owner.read("evaluations/", dataset=kept["dataset"])["count"]
    Job.objects.all().delete()

    assert starter.include_starter(None, Pack("second", tables[:2]))

    assert sorted(names(owner.list("datasets/"))) == [table.name for table in tables[:2]]
    assert owner.read("evaluations/", dataset=kept["dataset"])["count"] == count
    assert Job.objects.get().key == "classification"


def test_a_team_dataset_may_share_a_starters_name_and_is_the_one_meant(owner, teammate, tables):
    starter.load_starter()
    ours = owner.add_profile(name=tables[0].name)
    assert expect(teammate.post("evaluations/", result(tables[0].name)), 201)["dataset"] == ours


def test_a_damaged_prebuilt_model_does_not_stop_the_start_and_is_trained(
    tables, monkeypatch, tmp_path
):
    (tmp_path / "model").write_bytes(b"damaged")
    monkeypatch.setattr(starter, "model_path", lambda metric, folder: tmp_path / "model")
    assert starter.load_starter()
    assert Job.objects.filter(kind="train", key="classification").exists()


@pytest.mark.slow
def test_a_newer_pack_keeps_the_pinned_model_and_the_teams_standings(owner, admin, tables):
    starter.load_starter()
    pinned = TrainedModel.objects.get(metric__name="accuracy")
    expect(admin.post(f"models/{pinned.pk}/pin/"), 200)
    kept = expect(owner.post("evaluations/", result(tables[0].name, protocol="ours")), 201)
    path = f"datasets/{kept['dataset']}/"

    def boards():
        listed = owner.list(path + "leaderboard/", metric="accuracy")
        return {b["protocol"]: [each["value"] for each in b["standings"]] for b in listed}

    before = boards()
    starter.include_starter(None, Pack("second", tables))
    assert boards() == before
    assert before["ours"] == [0.9]
    assert owner.read(path + "recommendation/")["model"]["id"] == pinned.pk
