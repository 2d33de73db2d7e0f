"""A stored model at work over the API: JSON rows, uploaded files and its threshold."""

import io
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from django.apps import apps

from autogrd import Model
from autogrd_kb.fits import model_files, uploaded_rows
from autogrd_kb.fits.models import FittedModel
from ranking.fitting import storage
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.server.cast import Person, expect
from tests.server.test_fits import build
from tests.server.test_routes import built_model

NEW = pd.read_csv(io.BytesIO(table_csv(1, rows=60))).drop(columns="amount")
ROWS = NEW.drop(columns="label").to_dict("records")


@pytest.fixture
def fit(owner, dataset):
    return f"fits/{built_model(owner, dataset).pk}/"


def downloaded(person, fit):
    return Model(storage.load(io.BytesIO(person.get(f"{fit}file/").getvalue())))


def sent(person, address, frame, **fields):
    content = frame.to_csv(index=False).encode()
    started = expect(person.post_file(address, "new.csv", content, **fields), 202)
    run_jobs("predict")
    return person.read(f"predictions/{started['id']}/")


def csv_of(person, prediction):
    return pd.read_csv(io.BytesIO(person.get(f"predictions/{prediction['id']}/file/").getvalue()))


def test_rows_are_answered_as_the_downloaded_model_answers_them(owner, viewer, fit):
    model = downloaded(owner, fit)
    for person in (viewer, Person("reader", scope="read")):
        reply = expect(person.post(f"{fit}predict/", {"rows": ROWS}), 200)
        assert reply["predictions"] == model.predict(NEW).tolist()
        assert reply["details"] == model.predictions(NEW).to_dict("records")
    explained = expect(owner.post(f"{fit}explain/", {"rows": ROWS[:3]}), 200)["explanations"]
    assert np.allclose(pd.DataFrame(explained).sum(axis=1), model.predict_proba(NEW[:3])[:, 1])


def test_identifiers_come_back_whole_and_odd_cells_are_gaps(owner, fit):
    text = """{"rows": [{"row_id": 9007199254740993, "a": "1.5", "b": NaN, "c": 0, "x": "\\ud800"},
        {"a": null, "b": 1, "c": 1e999, "x": [1, {"y": Infinity}]}], "keep": ["x"]}"""
    reply = expect(owner.post_text(f"{fit}predict/", text), 200)
    assert [row["row_id"] for row in reply["details"]] == [9007199254740993, None]
    assert any("'c'" in warning for warning in reply["warnings"])
    assert expect(owner.post(f"{fit}predict/", {"rows": []}), 200)["predictions"] == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"rows": ROWS[:1] * 1001}, "1,000 rows"),
        ({"rows": ROWS[:1] * 101, "reasons": 3}, "with reasons is 100"),
        ({"rows": [{"a": 1, "b": 2}]}, "'c'"),
        ({"rows": [{}]}, "lacks 3"),
        ({"rows": [[1, 2, 3]]}, "dictionary"),
        ({"rows": ROWS, "coverage": 0.9}, "regression"),
        ({"rows": ROWS, "decimal": "x"}, "decimal"),
    ],
)
def test_rows_that_cannot_be_answered_are_refused_with_the_cause(owner, fit, body, cause):
    assert cause in expect(owner.post(f"{fit}predict/", body), 400)["detail"]


def test_a_loaded_model_is_kept_but_not_for_those_who_may_no_longer_see_it(
    owner, teammate, dataset, fit, monkeypatch
):
    expect(teammate.post(f"{fit}predict/", {"rows": ROWS}), 200)
    monkeypatch.setattr(model_files, "load", None)
    expect(owner.patch(f"datasets/{dataset}/", {"visibility": "private"}), 200)
    expect(owner.post(f"{fit}predict/", {"rows": ROWS}), 200)
    expect(teammate.post(f"{fit}predict/", {"rows": ROWS}), 404)


def test_a_saved_threshold_changes_the_answers_the_file_and_the_report(
    owner, teammate, fit, django_capture_on_commit_callbacks
):
    def flagged():
        return expect(owner.post(f"{fit}predict/", {"rows": ROWS}), 200)["predictions"].count("yes")

    before, earlier = flagged(), FittedModel.objects.get().file
    tried = teammate.read(f"{fit}threshold/", false_alarm=1, miss=9)
    assert flagged() == before and len(tried["lift"]) == 10
    with django_capture_on_commit_callbacks(execute=True):
        saved = expect(owner.post(f"{fit}threshold/", {"false_alarm": 1, "miss": 9}), 200)
    model = downloaded(owner, fit)
    assert saved == tried and model.threshold == saved["expected"]["threshold"]
    assert model.threshold == owner.read(fit)["report"]["threshold"] < 0.5
    assert before < flagged() == (model.predict_proba(NEW)[:, 1] > model.threshold).sum()
    assert not earlier.storage.exists(earlier.name)
    for aim in ({}, {"miss": 3}, {"recall": 0.5, "precision": 0.5}):
        expect(owner.post(f"{fit}threshold/", aim), 400)


def test_a_file_is_evaluated_and_its_drift_found_for_its_sender_alone(owner, teammate, fit):
    moved = NEW.assign(b=NEW.b + 3)
    evaluated = sent(teammate, f"{fit}evaluate/", moved)
    accuracy = (downloaded(owner, fit).predict(moved) == moved.label).mean()
    assert evaluated["result"]["score"]["score"] == pytest.approx(accuracy)
    assert csv_of(teammate, evaluated).set_index("metric").value.accuracy == pytest.approx(accuracy)
    drift = csv_of(teammate, sent(teammate, f"{fit}drift/", moved.drop(columns="label")))
    assert drift.column[drift.flagged].tolist() == ["b"]
    assert "'label'" in sent(teammate, f"{fit}evaluate/", NEW.drop(columns="label"))["error"]
    assert (len(teammate.list("predictions/")), owner.list("predictions/")) == (3, [])
    expect(owner.get(f"predictions/{evaluated['id']}/file/"), 404)


def test_a_download_has_reasons_up_to_a_limit_and_the_top_rows_are_ranked(owner, fit, monkeypatch):
    monkeypatch.setattr(uploaded_rows, "_EXPLAINED_AT_ONCE", 25)
    prediction = sent(owner, f"{fit}predict-file/", NEW, reasons=3)
    found, effects = csv_of(owner, prediction), downloaded(owner, fit).explain(NEW).iloc[:, 1:]
    assert found["reason 1"].tolist() == effects.abs().idxmax(axis=1).tolist()
    likeliest = found["probability of yes"].nlargest(20).index + 1
    assert [each["row"] for each in prediction["result"]["top"]] == likeliest.tolist()
    assert sent(owner, f"{fit}predict-file/", NEW[:0], reasons=3)["rows"] == 0
    monkeypatch.setattr(uploaded_rows, "MAX_EXPLAINED_FILE_ROWS", 59)
    assert "at most 59 rows" in sent(owner, f"{fit}predict-file/", NEW, reasons=3)["error"]


def test_a_model_says_that_its_dataset_was_corrected_after_it_was_built(owner, table):
    fit = f"fits/{built_model(owner, table).pk}/"
    expect(owner.patch(f"datasets/{table}/", {"notes": "Only a note."}), 200)
    assert owner.read(fit)["warnings"] == []
    expect(owner.patch(f"datasets/{table}/", {"column_types": {"b": "ignore"}}), 200)
    run_jobs("profile")
    (warning,) = owner.read(fit)["warnings"]
    assert "corrected" in warning and "uses 'b'" in warning
    assert expect(owner.post(f"{fit}predict/", {"rows": ROWS}), 200)["warnings"] == [warning]
    assert build(owner, table)["warnings"] == []

    FittedModel.objects.update(outdated=False)  # as release 1.1 left them
    import_module("autogrd_kb.fits.migrations.0007_find_outdated_models").mark_outdated(apps, None)
    assert [each["outdated"] for each in owner.list("fits/")] == [False, True]


@pytest.mark.slow
def test_a_refit_keeps_the_members_and_threshold_and_is_no_less_private(owner, teammate, table):
    fit = f"fits/{built_model(owner, table).pk}/"
    expect(owner.post(f"{fit}threshold/", {"threshold": 0.25}), 200)
    shared, own = owner.add_table(1), owner.add_table(2, visibility="private")
    other_target = owner.add_table(3, target="amount")
    expect(owner.post(f"{fit}refit/", {"dataset": other_target}), 400)
    expect(teammate.post(f"{fit}refit/", {"dataset": own}), 404)
    expect(owner.patch(f"datasets/{table}/", {"visibility": "private"}), 200)
    assert "private" in expect(owner.post(f"{fit}refit/", {"dataset": shared}), 400)["detail"]

    job = expect(owner.post(f"{fit}refit/", {"dataset": own}), 202)
    assert expect(owner.post(f"{fit}refit/", {"dataset": own}), 202) == job
    run_jobs("fit")
    refit = owner.read(f"fits/{job['fit']}/")
    assert (refit["error"], refit["dataset"], refit["report"]["threshold"]) == ("", own, 0.25)
    assert [row["algorithm"] for row in refit["report"]["leaderboard"]] == ["logistic-ridge"]
    expect(owner.patch(f"datasets/{own}/", {"visibility": "team"}), 200)
    expect(teammate.get(f"fits/{job['fit']}/"), 404)


@pytest.mark.slow
def test_an_exposure_reaches_the_fit_and_a_wrong_option_is_refused_at_once(owner, table):
    years = np.tile([0.5, 1, 2, 4], 20)
    claims = NEW.sample(80, replace=True, random_state=0).assign(years=years)
    claims["label"] = (years * np.exp(claims.a)).round(2)
    policies = owner.add_table(content=claims.to_csv(index=False).encode())
    run_jobs("profile")
    fit = f"fits/{build(owner, policies, exposure='years')['id']}/"
    rows = [ROWS[0] | {"years": each} for each in (1, 3)]
    one, three = expect(owner.post(f"{fit}predict/", {"rows": rows}), 200)["predictions"]
    assert three == pytest.approx(3 * one)
    assert "autogrd.parts" in owner.get(f"{fit}code/", standalone="false").text
    for asked, cause in [({"quantile": 0.9}, "regression"), ({"monotone": {"z": 1}}, "'z'")]:
        assert cause in expect(owner.post(f"datasets/{table}/fit/", asked), 400)["detail"]
