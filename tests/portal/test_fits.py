"""Building a model and predicting with it, with the jobs run in this process."""

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from autogrd_kb.fits.models import FittedModel, Prediction
from autogrd_kb.jobs.execution import claim
from autogrd_kb.portal.charts.diagnostics import confusion_squares, residual_plot
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.crawler import visit_all
from tests.portal.visitor import address_of, links_on, text_of
from tests.server.test_routes import built_model


def start(visitor, metric, **fields):
    dataset = visitor.api.add_table(**fields)
    run_jobs("profile")
    return address_of(visitor.post(f"/datasets/{dataset}/fit/", metric=metric, budget=1))


def test_the_leaderboard_fills_while_the_job_runs_and_it_can_be_cancelled(owner, teammate):
    page = start(owner, "accuracy")
    assert "Waiting for a worker" in owner.read(page)
    entry = {"algorithm": "svm", "score": 0.8, "low": 0.7, "high": 0.9, "seconds": 2, "weight": 0}
    FittedModel.objects.update(report={"leaderboard": [entry | {"status": "ok", "note": ""}]})
    assert "svm 0.8000 0.7000 to 0.9000" in teammate.read(f"{page}progress/")
    assert owner.get(f"{page}file/").status_code == 404

    owner.post(f"/jobs/{FittedModel.objects.get().job_id}/cancel/")
    assert owner.get(f"{page}progress/")["HX-Refresh"] == "true"
    assert "was not built" in owner.read(page)


@pytest.mark.slow
def test_the_score_is_that_of_a_holdout_if_one_is_chosen(owner):
    dataset = owner.api.add_table()
    run_jobs("profile")
    holdout = SimpleUploadedFile("test.csv", table_csv(1))
    page = address_of(owner.post(f"/datasets/{dataset}/fit/", budget=1, holdout=holdout))
    run_jobs("fit")
    assert "Expected on rows like the holdout's. Cross-validation gave" in owner.read(page)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "metric", "charts"),
    [("label", "log_loss", ["Confusion matrix", "Calibration"]), ("amount", "rmse", ["Residuals"])],
)
def test_a_model_is_reported_and_predicts_for_its_sender_alone(
    owner, teammate, target, metric, charts
):
    page = start(owner, metric, target=target)
    run_jobs("fit")
    assert all(
        title in owner.read(page) for title in ["95% interval", "Important columns", *charts]
    )
    compile(owner.get(f"{page}code/").text, "the model's code", "exec")
    assert len(owner.get(f"{page}file/").getvalue()) == FittedModel.objects.get().file_size

    rows = pd.read_csv(io.BytesIO(table_csv(1, rows=7))).drop(columns=target)
    for name, sent in {"whole.csv": rows, "lacking.csv": rows.drop(columns="b")}.items():
        owner.post(
            f"{page}predict/", file=SimpleUploadedFile(name, sent.to_csv(index=False).encode())
        )
    run_jobs("predict")
    assert "'b'" in owner.read(f"{page}predictions/")
    download = links_on(owner.get(page))["Predictions for whole.csv"]
    assert len(pd.read_csv(io.BytesIO(owner.get(download).getvalue()))) == 7
    assert teammate.get(download).status_code == 404
    assert "whole.csv" not in teammate.read(page)
    assert {"fit", "build"} <= visit_all(owner, page)

    assert teammate.post(f"{page}delete/").status_code == 403
    assert "No model yet" in text_of(owner.post(f"{page}delete/"))


@pytest.mark.slow
def test_predictions_take_options_carry_keys_and_warnings_and_hold_no_formula(owner):
    page = start(owner, "accuracy")
    run_jobs("fit")
    rows = pd.read_csv(io.BytesIO(table_csv(1, rows=4))).drop(columns="label")
    rows = rows.assign(a="n.d.", row_id=["=1+1", "-5", "@x", "007"], note="+ve")
    sent = SimpleUploadedFile("new.csv", rows.to_csv(index=False).encode())

    owner.post(f"{page}predict/", file=sent, missing="n.d.", keep="Note; line")
    run_jobs("predict")

    assert "'a' is empty in all 4 rows" in owner.read(page)
    download = owner.get(links_on(owner.get(page))["Predictions for new.csv"]).getvalue()
    found = pd.read_csv(io.BytesIO(download))
    assert list(found)[:4] == ["row_id", "note", "line", "label"]
    assert found.row_id.tolist() == ["'=1+1", "-5", "'@x", "007"]
    assert found.line.tolist() == [2, 3, 4, 5] and set(found.note) == {"'+ve"}


def test_every_prediction_is_listed_and_says_whether_it_has_started(owner, dataset):
    page = reverse("portal:fit", args=[built_model(owner.api, dataset).pk])
    for month in range(1, 13):
        owner.client.post(f"{page}predict/", {"file": SimpleUploadedFile(f"{month}.csv", b"a\n1")})
    claim(Prediction.objects.get(source_name="1.csv").job_id, "a worker")
    newest, oldest = owner.read(page), owner.read(f"{page}predictions/", page=2)
    assert (newest.count("Waiting for a worker"), newest.count("Predicting")) == (10, 0)
    assert (oldest.count("Waiting for a worker"), oldest.count("Predicting")) == (1, 1)
    assert "1–10 of 12" in newest


def test_a_private_datasets_model_does_not_exist_for_others(owner, teammate):
    page = start(owner, "accuracy", visibility="private")
    for part in ("", "progress/", "file/", "code/", "predictions/"):
        assert teammate.get(page + part).status_code == 404
    assert teammate.post(f"{page}predict/").status_code == 404


def test_a_dataset_with_no_file_says_where_to_build(owner, dataset):
    refused = owner.post(f"/datasets/{dataset}/fit/", metric="accuracy", budget=5)
    assert "has only the profile" in text_of(refused)


def test_a_confusion_matrix_is_shaded_by_each_true_classs_shares():
    [(_, rare), (_, common)] = confusion_squares(["rare", "common"], [[1, 3], [0, 96]])
    assert [square.shade for square in rare + common] == [
        "ahead-1",
        "behind-3",
        "behind-0",
        "ahead-4",
    ]


def test_a_value_above_its_prediction_is_drawn_above_the_line():
    plot = residual_plot([[10, 12], [20, 19]])
    line = plot.lines[0].segments[0][0].y
    assert plot.points[0].y < line < plot.points[1].y
