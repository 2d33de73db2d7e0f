"""Against a real MLflow server, with runs that its autologging wrote."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

import autogrd
from autogrd import cli
from autogrd.client.trackers import mlflow as tracked
from tests.harness.processes import family_of, free_port, kill_all, wait_until

pytestmark = [pytest.mark.live, pytest.mark.slow]


@pytest.fixture(scope="module")
def tracking_uri(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mlflow"), free_port()
    address = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--host", "127.0.0.1", "--backend-store-uri", f"sqlite:///{folder}/runs.db"]
    # Its default web server needs more than mlflow-skinny brings.
    command += ["--gunicorn-opts", "--timeout 300 --no-control-socket"]

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/health", trust_env=False).is_success

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        server = subprocess.Popen(command, cwd=folder)
        try:
            wait_until(is_up, "MLflow")
            yield address
        finally:
            kill_all(family_of(server.pid))
            server.wait()


def run_script(name, tracking_uri, folder, *arguments):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name(name), *arguments],
        env=os.environ | {"MLFLOW_TRACKING_URI": tracking_uri},
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def logged(tracking_uri, tmp_path_factory):
    return run_script("autologged.py", tracking_uri, tmp_path_factory.mktemp("notebook"))


def test_an_experiment_gives_its_held_out_scores_and_later_only_what_is_new(
    client, add, tracking_uri, logged, monkeypatch, tmp_path
):
    import mlflow  # its telemetry is off by now

    dataset = add(upload=True)
    monkeypatch.setattr(tracked, "PAGE", 3)

    first = client.import_mlflow("churn", tracking_uri, dataset)

    stored = client.evaluations(dataset)
    assert sorted((each.algorithm, each.metric, each.value) for each in stored) == [
        ("knn", "accuracy", logged["knn"]),
        *sorted(("logistic-regression", "log_loss", -value) for value in logged["search"]),
        ("svm", "accuracy", logged["svm"]),
    ]
    svm = next(each for each in stored if each.algorithm == "svm")
    assert (svm.params["C"], svm.params["pipeline"][:14]) == (3, "StandardScaler")
    tracker = mlflow.MlflowClient(tracking_uri)
    assert svm.url.startswith(f"{tracking_uri}/#/experiments/")
    assert tracker.get_run(svm.url.rpartition("/")[2]).data.tags["estimator_name"] == "Pipeline"
    for reason in ("2 rows whose child", "deleted", "not finished", "'our-own-net' is a new"):
        assert reason in " ".join(first.warnings)

    tracker.set_terminated(logged["running"])
    again = client.import_mlflow("churn", tracking_uri, dataset)
    assert (again.created, again.repeated, again.id) == (1, 4, first.id), again.warnings

    tracker.log_metric(logged["running"], "test_accuracy", 0.65, step=1)
    assert client.import_mlflow("churn", tracking_uri, dataset).superseded == 1

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri)
    mlflow.search_runs(experiment_names=["churn"]).to_csv(export := tmp_path / "runs.csv")
    exported = client.import_results(export, dataset=dataset, family="neural-network", dry_run=True)
    assert (exported.created, exported.repeated) == (1, 5)


def test_the_command_files_each_run_under_the_dataset_that_it_logged(
    client, server, add, tracking_uri, logged
):
    march, april = add(name="logged-march"), add(name="logged-april")
    environment = {"AUTOGRD_URL": server.url, "AUTOGRD_TOKEN": server.token()}

    done = CliRunner().invoke(
        cli.autogrd, f"import-mlflow snapshots --tracking-uri {tracking_uri}", env=environment
    )

    assert "never-added" in done.output, done.exception
    stored = [each for dataset in (march, april) for each in client.evaluations(dataset)]
    assert [(each.algorithm, each.value) for each in stored] == [
        ("lightgbm", 0.7),
        ("lightgbm", 0.8),
    ]


def test_a_wrong_experiment_is_refused_with_the_choices(client, tracking_uri, logged):
    with pytest.raises(autogrd.InputError, match="'churn'"):
        client.import_mlflow("chrun", tracking_uri)


def test_autologged_models_import_with_their_scores_and_rebuild_to_their_predictions(
    client, tracking_uri, tmp_path
):
    X, y = make_classification(220, 5, flip_y=0.2, scale=None, random_state=0)
    X = pd.DataFrame(X).add_prefix("x")
    X.assign(y=y).to_parquet(file := tmp_path / "table.parquet")
    dataset = client.add_dataset(file, "y", name="autologged")

    predicted = run_script("autologged_models.py", tracking_uri, tmp_path, file)

    assert len(predicted) == 7
    for experiment, expected in predicted.items():
        receipt = client.import_mlflow(experiment, tracking_uri, dataset, protocol=experiment)
        assert (receipt.created, "go to" in str(receipt.warnings)) == (1, False), experiment
        champion = client.best(dataset, metric="log_loss", protocol=experiment)
        assert champion.value == pytest.approx(log_loss(y[150:], expected), rel=1e-5), experiment
        rebuilt = champion.estimator().fit(X[:150], y[:150]).predict_proba(X[150:])[:, 1]
        np.testing.assert_allclose(rebuilt, expected, atol=1e-6, err_msg=experiment)


@pytest.fixture
def mlflow(tracking_uri, request):
    """In an experiment that has the test's name."""
    import mlflow

    mlflow.set_tracking_uri(tracking_uri)
    mlflow.set_experiment(request.node.name)
    yield mlflow
    mlflow.set_tracking_uri(None)


def log_for_two_datasets(mlflow, **model):
    for context, size, value in (("testing", 3, 0.775), ("training", 9, 0.975)):
        rows = mlflow.data.from_numpy(np.eye(size), name="churn")
        mlflow.log_input(rows, context)
        mlflow.log_metric("accuracy", value, dataset=rows, **model)


def test_a_models_metric_for_two_datasets_is_the_tests(client, add, tracking_uri, mlflow, request):
    with mlflow.start_run(run_name="svm"):
        log_for_two_datasets(mlflow, model_id=mlflow.create_external_model("svm").model_id)

    client.import_mlflow(request.node.name, tracking_uri, dataset := add())

    assert client.best(dataset).value == 0.775


def test_a_history_that_does_not_explain_itself_is_asked_about(
    client, server, add, tracking_uri, mlflow, request
):
    experiment, dataset, folds = request.node.name, add(), (0.7, 0.61, 0.8, 0.7, 0.9)
    with mlflow.start_run(run_name="svm"):  # with no model, the database drops each value's dataset
        log_for_two_datasets(mlflow)
    with mlflow.start_run(run_name="knn"):
        for step, value in enumerate(folds):
            mlflow.log_metric("cv_accuracy", value, step)

    with pytest.raises(autogrd.InputError, match="Say which counts with `history`"):
        client.import_mlflow(experiment, tracking_uri, dataset)
    done = CliRunner().invoke(
        cli.autogrd,
        f"import-mlflow {experiment} --tracking-uri {tracking_uri} --dataset {dataset.id} "
        "--history folds --history accuracy=worst",
        env={"AUTOGRD_URL": server.url, "AUTOGRD_TOKEN": server.token()},
    )

    stored = {each.algorithm: (each.value, each.folds) for each in client.evaluations(dataset)}
    assert stored == {"svm": (0.775, ()), "knn": (pytest.approx(0.742), folds)}, done.output


@pytest.mark.parametrize(
    ("status", "body", "error"),
    [
        (401, b"You are not authenticated.", autogrd.AuthenticationError),
        (401, b'{"detail": "Unauthorized"}', autogrd.AuthenticationError),
        (403, b"Permission denied", autogrd.Forbidden),
    ],
)
def test_a_refusal_is_not_taken_for_silence(client, tracking_uri, status, body, error):
    class Gate(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Gate) as gate:
        Thread(target=gate.serve_forever, daemon=True).start()
        try:
            with pytest.raises(error, match=str(status)):
                client.import_mlflow("churn", f"http://127.0.0.1:{gate.server_port}")
        finally:
            gate.shutdown()
