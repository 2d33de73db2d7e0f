import io
import json

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.linear_model import LogisticRegression

from autogrd_kb.evaluations.built_ins import seed
from autogrd_kb.evaluations.models import Algorithm, Evaluation
from autogrd_kb.fit_cache.models import CachedFit
from autogrd_kb.fits import work
from autogrd_kb.fits.models import FittedModel, Prediction
from autogrd_kb.fits.predictions import start_prediction
from autogrd_kb.jobs import execution
from autogrd_kb.jobs.models import Job
from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from ranking.fitting import storage
from ranking.runner.cross_fit import FoldData
from ranking.starter.blends import load_blends
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.server.cast import expect

AT_ONCE = 1e-9  # a budget that leaves only the quick linear model, on any machine


def only(name):
    return lambda plan, trials, *_: None if trials else plan.candidates[name]


def start(person, dataset, **asked):
    return expect(person.post(f"datasets/{dataset}/fit/", {"budget": AT_ONCE} | asked), 202)


def build(person, dataset, **asked):
    job = start(person, dataset, **asked)
    run_jobs("fit")
    return person.read(f"fits/{job['fit']}/")


def test_a_job_builds_a_model_to_download_and_stores_its_members_scores(owner, table):
    fit = build(owner, table, metric="brier")
    assert (fit["state"], fit["error"], fit["report"]["metric"]) == ("ready", "", "brier")
    content = owner.get(f"fits/{fit['id']}/file/").getvalue()
    assert len(content) == fit["file_size"]
    assert storage.load(io.BytesIO(content)).code == owner.get(f"fits/{fit['id']}/code/").text
    (stored,) = owner.list("evaluations/", dataset=table, metric="brier")
    leader = fit["report"]["leaderboard"][0]
    assert (stored["algorithm"], stored["value"]) == (leader["algorithm"], leader["score"])


def test_asking_twice_builds_once_and_a_cancelled_fit_can_be_retried(owner, table):
    job = start(owner, table)
    assert start(owner, table) == job
    expect(owner.post(f"jobs/{job['id']}/cancel/"), 200)
    assert "cancelled" in expect(owner.get(f"fits/{job['fit']}/file/"), 400)["detail"]
    retried = expect(owner.post(f"jobs/{job['id']}/retry/"), 202)
    run_jobs("fit")
    fit = owner.read(f"fits/{job['fit']}/")
    assert (fit["state"], fit["job"]) == ("ready", retried["id"])


def test_a_fit_that_is_cancelled_in_the_middle_stores_nothing(owner, table, monkeypatch):
    def cancel_first(watch, stage, leaderboard):
        owner.post(f"jobs/{job['id']}/cancel/")
        real(watch, stage, leaderboard)

    job, real = start(owner, table, budget=3600), work._ProgressReporter.__call__
    monkeypatch.setattr(work._ProgressReporter, "__call__", cancel_first)
    run_jobs("fit")
    assert owner.read(f"fits/{job['fit']}/")["state"] == "failed"
    assert not Evaluation.objects.exists()


def test_a_worker_killed_just_after_its_last_write_adds_nothing_when_run_again(owner, table):
    fit, before = build(owner, table), Evaluation.objects.count()
    Job.objects.filter(pk=fit["job"]).update(state="queued")
    execution.execute(fit["job"], "another")
    assert owner.read(f"fits/{fit['id']}/") == fit
    assert Evaluation.objects.count() == before > 0


@pytest.mark.slow
def test_a_model_is_as_private_as_its_dataset_and_goes_with_it(
    owner, teammate, table, django_capture_on_commit_callbacks
):
    fit = build(owner, table)
    assert teammate.list("fits/") == [fit]
    expect(teammate.delete(f"fits/{fit['id']}/"), 403)
    expect(owner.patch(f"datasets/{table}/", {"visibility": "private"}), 200)
    assert teammate.list("fits/") == []
    expect(teammate.get(f"fits/{fit['id']}/file/"), 404)
    file = FittedModel.objects.get().file
    with django_capture_on_commit_callbacks(execute=True):
        expect(owner.delete(f"datasets/{table}/"), 204)
    assert not file.storage.exists(file.name)


@pytest.mark.slow
def test_the_next_snapshot_starts_from_the_last_blend_unless_that_is_private(owner, table):
    members = [entry["algorithm"] for entry in build(owner, table)["report"]["leaderboard"]]
    expect(owner.patch(f"datasets/{table}/", {"group": "monthly"}), 200)
    following = owner.add_profile(group="monthly")
    assert owner.read(f"datasets/{following}/fit/")["members"] == members
    expect(owner.patch(f"datasets/{table}/", {"visibility": "private"}), 200)
    assert owner.read(f"datasets/{following}/fit/")["members"] == []


@pytest.mark.slow
def test_a_fits_record_informs_its_relatives_most_and_other_tables_too_while_it_is_shared(
    owner, teammate, table
):
    def records(dataset):
        blends = teammate.read(f"datasets/{dataset}/fit/")["blends"]
        return [each["record"] for each in blends["others"][in_the_pack:]], blends["relative"]

    in_the_pack, record = len(load_blends().blends), build(owner, table)["report"]["blend_record"]
    expect(owner.patch(f"datasets/{table}/", {"group": "monthly"}), 200)
    relative, other = owner.add_profile(group="monthly"), teammate.add_profile(seed=7)
    assert record["members"] == ["logistic-ridge"]
    assert (records(relative), records(other)) == (([], record), ([record], None))
    expect(owner.patch(f"datasets/{table}/", {"visibility": "private"}), 200)
    assert records(relative) == records(other) == ([], None)


def test_a_name_that_the_team_used_before_the_catalogue_did_keeps_its_meaning(owner, table):
    theirs = Algorithm.objects.filter(task="classification", name="logistic-ridge")
    theirs.update(built_in=False, description="Ours")
    seed()
    assert list(theirs.values_list("built_in", "description")) == [(False, "Ours")]
    assert build(owner, table)["state"] == "ready"
    assert not Evaluation.objects.filter(algorithm__in=theirs).exists()


def test_a_recipe_is_planned_only_where_it_has_earned_a_place(owner, dataset):
    def planned():
        return {each["name"]: each for each in owner.read(f"datasets/{dataset}/fit/")["recipes"]}

    recipe = recipe_to_json(capture(LogisticRegression(C=7)))
    expect(owner.post("algorithms/", {"name": "house-model", "recipe": recipe}), 201)
    owner.submit(dataset, {"lightgbm": 0.9}, params={"num_leaves": 23})
    owner.submit(dataset, {"house-model": 0.7}, params={"version": 1})
    assert {name: each["params"] for name, each in planned().items()} == {
        "lightgbm": '{"num_leaves":23}'
    }
    owner.submit(dataset, {"house-model": 0.8}, params={"version": 1}, protocol="by month")
    assert planned()["house-model"]["recipe"] == recipe


@pytest.mark.slow
def test_fit_and_verify_share_a_leaderboard_and_repeat_no_run(owner, table, monkeypatch, settings):
    monkeypatch.setattr("ranking.fitting.plan.Plan.next", only("lightgbm-single"))
    first = build(owner, table, budget=3600)
    expect(owner.post(f"datasets/{table}/verify/", {"algorithms": ["logistic-ridge"]}), 202)
    run_jobs("evaluate")
    stored = owner.list("evaluations/", dataset=table, metric="accuracy")
    assert [each["protocol"] for each in stored] == ["autogrd-cv"] * 2

    monkeypatch.setattr(FoldData, "fit", None)
    second = build(owner, table, budget=3600, metric="mcc")
    assert (first["state"], second["state"]) == ("ready", "ready")
    assert [row["status"] for row in second["report"]["leaderboard"]] == ["ok"]
    assert owner.list("evaluations/", dataset=table, metric="accuracy") == stored

    newest, oldest = CachedFit.objects.order_by("-used_at")
    settings.FIT_CACHE_BYTES = newest.size + oldest.size - 1
    build(owner, table, budget=3600, metric="f1")
    assert list(CachedFit.objects.all()) == [newest]


@pytest.mark.slow
def test_a_dated_table_with_a_rare_class_gets_forward_folds_and_a_metric_to_suit(owner):
    days = pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"day": days, "a": np.arange(120) % 10 / 7})
    content = frame.assign(label=frame.a > 1.2).to_csv(index=False).encode()
    table = owner.add_table(content=content)
    run_jobs("profile")
    fit = build(owner, table)
    assert fit["metric"] == fit["report"]["metric"] == "balanced_accuracy"
    assert fit["report"]["protocol"].startswith("autogrd-cv-time")
    expect(owner.patch(f"datasets/{table}/", {"split": "random"}), 200)
    run_jobs("profile")
    assert build(owner, table)["report"]["scored_on"] == "new rows"


@pytest.mark.parametrize(
    ("asked", "cause"),
    [({"budget": 0}, "budget"), ({"metric": "rmse"}, "regression"), ({"metric": "gain"}, "scorer")],
)
def test_what_cannot_be_built_is_refused_at_once(owner, table, asked, cause):
    gain = {"name": "gain", "task": "classification", "higher_is_better": True}
    expect(owner.post("metrics/", gain), 201)
    assert cause in expect(owner.post(f"datasets/{table}/fit/", asked), 400)["detail"]
    assert not FittedModel.objects.exists()


@pytest.mark.parametrize(("name", "cause"), [("amont", "'amount'?"), ("label", "is the target")])
def test_a_wrong_weight_column_is_refused_at_the_request(owner, table, name, cause):
    reply = owner.post(f"datasets/{table}/fit/", {"weight_column": name})

    assert cause in expect(reply, 400)["detail"]
    assert not FittedModel.objects.exists()


def test_predictions_are_the_senders_own_and_safe_in_a_spreadsheet(owner, teammate):
    table = owner.add_table(content=table_csv(0).replace(b"yes", b"=1+1"))
    run_jobs("profile")
    fitted = FittedModel.objects.get(pk=build(owner, table)["id"])
    for content in (table_csv(1, rows=30), b"a,b\n1,2\n"):
        start_prediction(teammate.user, fitted, SimpleUploadedFile("new.csv", content))
    run_jobs("predict")
    lacking, whole = Prediction.objects.visible_to(teammate.user)
    assert (whole.rows, set(pd.read_csv(whole.file.path).label)) == (30, {"no", "'=1+1"})
    assert lacking.state == "failed" and "'c'" in lacking.error
    assert not Prediction.objects.visible_to(owner.user).exists()


def test_a_model_is_as_private_as_an_earlier_snapshot_and_is_deleted_with_it(
    owner, teammate, table
):
    earlier, fit = owner.add_profile(), build(teammate, table)["id"]
    FittedModel.objects.get().earlier_sources.create(dataset_id=earlier)
    expect(owner.patch(f"datasets/{earlier}/", {"visibility": "private"}), 200)
    assert [each.get(f"fits/{fit}/").status_code for each in (owner, teammate)] == [200, 404]
    expect(owner.delete(f"datasets/{earlier}/"), 204)
    assert not FittedModel.objects.exists()


def test_a_holdout_gives_the_score_and_a_repeated_request_makes_no_second_model(owner, table):
    def start_with(rows):
        details = json.dumps({"budget": AT_ONCE, "metric": "accuracy"})
        reply = owner.post_file(f"datasets/{table}/fit/", "test.csv", rows, details=details)
        return expect(reply, 202)["fit"]

    first, again, other = map(start_with, [table_csv(1), table_csv(1), b"a,b\n1,2\n"])
    assert first == again != start(owner, table, metric="accuracy")["fit"]
    run_jobs("fit")
    rows, report = pd.read_csv(io.BytesIO(table_csv(1))), owner.read(f"fits/{first}/")["report"]
    body = {"rows": json.loads(rows.to_json(orient="records"))}
    predicted = expect(owner.post(f"fits/{first}/predict/", body), 200)["predictions"]
    assert report["score"] == report["holdout"]["score"] == (rows.label == predicted).mean()
    assert "holdout cannot be used" in owner.read(f"fits/{other}/")["error"]
