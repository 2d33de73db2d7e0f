import json
import sys

import optuna
import pytest
from click.testing import CliRunner

import autogrd
from autogrd import cli
from autogrd.client import sender
from autogrd.client.connection import Connection
from autogrd.errors import Unreachable

pytestmark = pytest.mark.live
AS_SVM = {"algorithm": "svm", "metric": "accuracy"}


def objective(trial):
    """Its second trial is pruned, and its third fails."""
    c = trial.suggest_int("C", trial.number + 1, trial.number + 1)
    trial.suggest_categorical("kernel", ["rbf"])
    trial.suggest_categorical("weigh_by", ["serum_level"])
    trial.report(0.99, step=0)
    if c == 2:
        raise optuna.TrialPruned
    trial.set_user_attr("folds", [c / 100, 3 * c / 100])
    return float("nan") if c == 3 else c / 50


def studied(trials, objective=objective, direction="maximize", **options):
    study = optuna.create_study(direction=direction, **options)
    study.optimize(objective, n_trials=trials)
    return study


def test_a_growing_study_adds_only_its_new_trials_to_one_import(client, add, tmp_path):
    dataset, study = add(upload=True), studied(3)
    first = client.import_study(study, dataset=dataset, **AS_SVM)
    study.optimize(objective, n_trials=1)
    study.ask()

    again = client.import_study(study, dataset=dataset, **AS_SVM)

    assert (first.created, again.created, again.repeated, again.id) == (2, 1, 2, first.id)
    assert [each["reason"] for each in again.skipped] == [
        "that had been pruned",
        "that had not finished",
    ]
    newest, failed, _ = client.evaluations(dataset)
    assert (newest.value, list(newest.folds), failed.status) == (0.08, [0.04, 0.12], "failed")
    assert newest.params == {"C": 4, "kernel": "rbf", "weigh_by": "serum_level"}

    study.trials_dataframe().to_csv(export := tmp_path / "trials.csv")
    assert client.import_results(export, dataset=dataset, **AS_SVM).created == 0
    assert client.retract_import(first, "the wrong table") == 3
    assert client.evaluations(dataset) == []
    assert client.restore_import(first) == 3


def test_no_column_name_is_sent_for_a_table_that_stays_here(client, add):
    dataset = add()

    client.import_study(studied(1), dataset=dataset, **AS_SVM)

    [stored] = client.evaluations(dataset)
    assert stored.params["kernel"] == "rbf"
    assert "serum_level" not in json.dumps(stored.params)


def test_an_objective_that_is_turned_round_is_turned_back_or_refused(client, add):
    dataset = add()

    def imported(value, direction, metric):
        study = studied(1, lambda trial: value, direction)
        client.import_study(study, dataset=dataset, algorithm="svm", metric=metric)
        return client.evaluations(dataset)[0].value

    assert imported(-0.5, "maximize", "log_loss") == 0.5
    assert imported(-0.7, "minimize", "accuracy") == 0.7
    assert imported(0.25, "minimize", "1-accuracy") == 0.75
    with pytest.raises(autogrd.InputError, match="'1-accuracy'"):
        imported(0.25, "minimize", "accuracy")


def test_each_objective_is_a_metric_or_is_left_out(client, add):
    dataset, study = add(), optuna.create_study(directions=["minimize", "maximize", "minimize"])
    study.optimize(lambda trial: (12, 0.9, 0.3), n_trials=1)

    client.import_study(study, dataset=dataset, algorithm="svm", metric=[None, "auc", "log_loss"])

    stored = {each.metric: each.value for each in client.evaluations(dataset)}
    assert stored == {"roc_auc": 0.9, "log_loss": 0.3}


@pytest.fixture
def outage(monkeypatch):
    """Makes the second request that sends trials fail."""
    post, calls = Connection.post, []

    def failing(self, path, body=None):
        calls.extend([path] * (path == "imports/"))
        if path == "imports/" and len(calls) == 2:
            raise Unreachable("The server is away.")
        return post(self, path, body)

    monkeypatch.setattr(Connection, "post", failing)


def test_a_callback_outlasts_an_outage(client, add, outage):
    dataset, study = add(), optuna.create_study(direction="maximize")
    callback = client.study_callback(dataset, **AS_SVM)

    study.optimize(lambda trial: trial.number / 10, n_trials=3, callbacks=[callback])

    assert [each.value for each in client.evaluations(dataset)] == [0.2, 0.1, 0]
    assert client.import_study(study, dataset=dataset, **AS_SVM).created == 0


def test_a_long_import_shows_progress_and_resumes(server, add, outage, monkeypatch, capsys):
    dataset, study = add(), studied(5, lambda trial: trial.number / 10, study_name="march")
    monkeypatch.setattr(sender, "BATCH_SIZE", 2)

    with autogrd.Client(server.url, server.token()) as client:
        with pytest.raises(Unreachable):
            client.import_study(study, dataset=dataset, **AS_SVM)
        resumed = client.import_study(study, dataset=dataset, **AS_SVM)

    assert (resumed.created, resumed.repeated) == (3, 2)
    assert "4 of 5 results" in capsys.readouterr().err


def test_the_command_reads_a_stored_study(server, add, tmp_path):
    storage, dataset = f"sqlite:///{tmp_path}/optuna.db", add()
    studied(1, storage=storage, study_name="march")
    flags = f"--storage {storage} --dataset {dataset.name} --algorithm svm --metric accuracy"
    environment = {"AUTOGRD_URL": server.url, "AUTOGRD_TOKEN": server.token()}

    def run(command):
        return CliRunner().invoke(cli.autogrd, command, env=environment)

    assert "Stored 1 result" in run(f"import-study march {flags}").output
    assert "It has: march" in str(run(f"import-study april {flags}").exception)
    assert "Optuna study march" in run("imports").output


@pytest.mark.parametrize("extra", ["optuna", "mlflow"])
def test_without_the_library_the_error_gives_the_install_command(client, monkeypatch, extra):
    monkeypatch.setitem(sys.modules, extra, None)
    call = client.import_study if extra == "optuna" else client.import_mlflow

    with pytest.raises(ImportError, match=f"pip install {extra}"):
        call("any", dataset=1)
