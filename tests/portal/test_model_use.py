"""A built model's pages: its threshold, a file's top rows and reasons, checks and refits."""

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from autogrd_kb.fits import reasons
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.portal.charts.waterfall import waterfall
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.visitor import address_of, column, filled_in, links_on, text_of
from tests.server.test_routes import built_model

NEW = table_csv(1, rows=40)


@pytest.fixture
def page(owner, dataset):
    return f"/fits/{built_model(owner.api, dataset).pk}/"


def test_a_threshold_is_tried_by_anyone_and_saved_by_the_models_owner(owner, teammate, page):
    address = f"{page}threshold/"
    assert "The model uses this threshold" in teammate.read(address)
    assert "Save this" not in teammate.read(address, recall=0.95)
    assert "both costs" in teammate.read(address, miss=9)
    assert sum(column(owner.download(address, "lift"), "rows", int)) == 80
    found = filled_in(owner.get(address, recall=0.95))["threshold"]
    assert teammate.post(f"{address}save/", threshold=found).status_code == 403
    assert "Saved" in text_of(owner.post(f"{address}save/", threshold=found))
    assert FittedModel.objects.get().report["threshold"] == float(found) < 0.5
    assert f"scales=[{found}" in owner.read(page)


def test_any_row_of_a_small_file_has_reasons_and_the_top_rows_of_any(owner, page, monkeypatch):
    owner.post(f"{page}predict/", file=SimpleUploadedFile("new.csv", NEW), reasons="on")
    run_jobs("predict")
    links = links_on(owner.get(page))
    found = pd.read_csv(io.BytesIO(owner.get(links["Predictions for new.csv"]).getvalue()))
    chances, address = found["probability of yes"], links["Top rows and reasons"]
    assert "reason 3" in found
    assert f"Reasons for row {chances.idxmax() + 1} " in owner.read(address)
    assert f"This row {chances.min():#.4g}" in owner.read(address, row=chances.idxmin() + 1)
    assert "no row 41" in owner.read(address, row=41)
    monkeypatch.setattr(reasons, "is_quick", lambda file: False)
    assert f"This row {chances.max():#.4g}" in owner.read(address)
    assert "only the listed rows" in owner.read(address, row=chances.idxmin() + 1)


def test_a_waterfalls_steps_start_where_the_last_one_ended():
    up, down = waterfall({"baseline": 1, "columns": [["a", None, 4]], "others": -1})
    assert (up.cell, down.column) == ("empty", "All other columns")
    assert up.start + up.width == pytest.approx(down.start + down.width)
    assert up.width == pytest.approx(4 * down.width, 0.01)


def test_a_dropped_file_is_evaluated_and_its_drift_shown(owner, teammate, page):
    frame = pd.read_csv(io.BytesIO(table_csv(1, rows=200)))
    same = owner.send(f"{page}evaluate/", "same.csv", frame.to_csv(index=False).encode())
    flipped = frame.assign(a=-frame.a, b=frame.b + 3).to_csv(index=False).encode()
    worse, moved = (owner.send(page + kind, "b.csv", flipped) for kind in ("evaluate/", "drift/"))
    run_jobs("predict")
    assert ") holds" in owner.read(same) and "No column has moved" in owner.read(same)
    assert "does not hold" in owner.read(worse)
    assert "b Range" in owner.read(moved) and "promise" not in owner.read(moved)
    assert teammate.get(moved).status_code == 404


@pytest.mark.slow
def test_a_model_is_refitted_on_a_dropped_file_until_its_dataset_is_corrected(owner):
    table = owner.api.add_table(visibility="private")
    run_jobs("profile")
    page = f"/fits/{built_model(owner.api, table).pk}/"
    refit = owner.send(f"{page}refit/", "april.csv", table_csv(1, rows=90))
    assert "With the members of model" in owner.read(refit)
    run_jobs("fit")
    assert "Refitted from model" in owner.read(refit) and "from 90 rows" in owner.read(refit)
    added = FittedModel.objects.latest("pk").dataset
    assert (added.name, added.visibility, added.group) == ("april", "private", "table")
    assert "april" in owner.read(f"{page}newer-rows/")

    owner.api.patch(f"datasets/{table}/", {"column_types": {"b": "ignore"}})
    run_jobs("profile")
    assert "before its dataset was corrected" in owner.read(page)
    assert "Built before a correction" in owner.read(f"/datasets/{table}/fit/")
    assert "Build a new model" in text_of(owner.post(f"{page}refit/", dataset=added.pk))


@pytest.mark.slow
def test_the_form_takes_the_options_of_pricing(owner):
    table = owner.api.add_table(target="amount")
    run_jobs("profile")
    asked = {"budget": 1, "quantile": 0.9, "rising": ["a"], "falling": ["b"]}
    page = address_of(owner.post(f"/datasets/{table}/fit/", **asked))
    assert FittedModel.objects.get().options == {"quantile": 0.9, "monotone": {"a": 1, "b": -1}}
    run_jobs("fit")
    assert "0.9 quantile. It never falls as a rises" in owner.read(page)
    owner.post(f"{page}predict/", file=SimpleUploadedFile("new.csv", NEW), coverage="0.8")
    run_jobs("predict")
    download = owner.get(links_on(owner.get(page))["Predictions for new.csv"]).getvalue()
    assert download.startswith(b"line,amount,amount low,amount high")
    refused = owner.post(f"/datasets/{table}/fit/", budget=1, rising=["a"], falling=["a"])
    assert "both" in text_of(refused)
