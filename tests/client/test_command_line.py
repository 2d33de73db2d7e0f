import io
import json
import subprocess
import sys
from dataclasses import dataclass

import click
import numpy as np
import pytest

from autogrd import cli
from ranking.profiles.codec import profile_from_json
from tests.client.tables import TARGET, patients
from tests.harness.processes import free_port

TABLE = ("patients.csv", "--target", TARGET)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """`main`, in this process, in a folder that holds patients.csv."""
    monkeypatch.chdir(tmp_path)
    patients().to_csv("patients.csv", index=False)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["autogrd", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


def command_paths(group=cli.autogrd, path=()):
    yield path
    for name, command in group.commands.items() if isinstance(group, click.Group) else ():
        yield from command_paths(command, (*path, name))


@pytest.mark.parametrize("path", list(command_paths()), ids=" ".join)
def test_every_command_has_help_with_an_example(run, path):
    done = run(*path, "--help")
    assert done.code == 0
    assert " ".join(["autogrd", *path]) in done.out.partition("Example")[2]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "autogrd", "recommend", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"sklearn", "django", "numpy", "pandas", "httpx"}


def test_inspect_shows_how_the_file_was_read(run):
    found = run("inspect", *TABLE, "--column-type", "yearly_spend=ignore", "--json").json
    assert (found["rows"], found["task"], found["target"]) == (120, "classification", TARGET)
    assert [(c["type"], c["missing"], c["ignored"]) for c in found["columns"][:3]] == [
        ("numeric", 8, False),
        ("numeric", 0, True),
        ("categorical", 0, False),
    ]
    assert "120 rows, 6 columns" in run("inspect", "patients.csv").out


def test_recommend_keeps_progress_off_the_json(run):
    done = run("recommend", *TABLE, "--metric", "auc", "--top", 4, "--json")
    assert (done.json["metric"], len(done.json["algorithms"])) == ("roc_auc", 4)
    assert {"method", "model", "families"} <= done.json.keys()
    assert "Profiling" in done.err


def test_the_printed_code_fits_the_file(run):
    done = run("recommend", *TABLE, "--code", "--quiet")
    exec(done.out, namespace := {})
    assert set(namespace["model"].predict(namespace["frame"])) == {"cured", "relapsed"}
    assert done.err == ""


def test_a_profile_is_what_the_api_takes(run):
    assert profile_from_json(run("profile", *TABLE, "--json").json).rows == 120
    assert "120 rows, 5 features" in run("profile", *TABLE).out


@pytest.mark.slow
def test_validate_scores_a_ranking_that_never_changes_as_perfect(run, tmp_path):
    index, results = ["name,file,task,target,group"], ["dataset,algorithm,family,metric,value"]
    for n, noise in enumerate(np.random.default_rng(0).random(6) / 20):
        patients(40, seed=n).to_csv(f"{n}.csv", index=False)
        index.append(f"t{n},{n}.csv,classification,{TARGET},g{n}")
        scores = {"forest,RF": 0.9, "kernel,SVM": 0.8, "tree,DT": 0.7}
        results += [f"t{n},{who},accuracy,{value + noise}" for who, value in scores.items()]
    (tmp_path / "index.csv").write_text("\n".join(index))
    (tmp_path / "results.csv").write_text("\n".join(results))
    command = ("validate", "index.csv", "results.csv", "--cache", "cache")

    methods = run(*command, "--method", "average", "knn", "--method", "art", "--json").json[
        "methods"
    ]
    for name in ("average", "knn", "art"):
        measures = [methods[name][key] for key in ("rmv_at_1", "best_share", "mrr", "spearman")]
        assert measures == pytest.approx([100, 1, 1, 1])
    assert "auto" in run(*command, "--level", "algorithm").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("recommend", "absent.csv", "--target", "y"), "absent.csv"),
        (("recommend", ".", "--target", "y"), "folder"),
        (("recommend", "patients.csv"), "--target"),
        (("recommend", "patients.csv", "--target", "outcome"), TARGET),
        (("recommend", *TABLE, "--metric", "rmse"), "regression metric"),
        (("recommend", *TABLE, "--verify", "-1"), "--verify"),
        (("recommend", *TABLE, "--task", "sorting"), "classification"),
        (("inspect", "patients.csv", "--column-type", "date"), "COLUMN=TYPE"),
        (("validate", "absent.csv", "patients.csv"), "absent.csv"),
        (("validate", "patients.csv", "patients.csv", "--method", "magic"), "average"),
        (("submit", "--value", "1"), "--dataset"),
        (("submit", "runs.csv", "--value", "0"), "--value"),
        (("datasets",), "autogrd login"),
        (("register", "ours", "patients.csv"), "models.py:pipeline"),
        (("datasets", "--json", "add", *TABLE), "after 'add'"),
        (("serve", "--port", "70000"), "--port"),
        (("recomend",), "recommend"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, arguments, cause):
    done = run(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_an_unreachable_server_exits_3_with_one_line(run, monkeypatch):
    monkeypatch.setattr("httpx_retries.Retry.sleep", lambda retry, response: None)
    monkeypatch.setenv("AUTOGRD_TOKEN", "secret")
    done = run("recommend", *TABLE, "--url", f"http://127.0.0.1:{free_port()}")
    assert (done.code, done.err.count("\n")) == (3, 1)
    assert "Cannot reach" in done.err


@pytest.mark.live
def test_a_login_is_checked_saved_and_forgotten(run, server):
    assert run("login", server.url, stdin="wrong\n").code == 4
    assert run("jobs").code == 2
    assert "as ann" in run("login", server.url, stdin=server.token()).out
    assert run("login", "--json").json["url"] == server.url
    run("login", "--forget")
    assert run("jobs").code == 2


@pytest.mark.live
def test_a_dataset_is_added_scored_advised_on_and_deleted(run, server, tmp_path):
    run("login", server.url, stdin=server.token())
    added = run("datasets", "add", *TABLE, "--name", "by hand", "--private", "--json").json
    assert [d["id"] for d in run("datasets", "--search", "by hand", "--json").json] == [added["id"]]
    (job,) = run("jobs", "--dataset", added["id"], "--json").json
    assert run("jobs", "wait", job["id"]).code == 0

    one = ("submit", "--dataset", "by hand", "--algorithm", "svm", "--metric", "accuracy")
    assert run(*one, "--value", 93).code == 2
    (number,) = run(*one, "--value", 0.93, "--param", "C=10", "--json").json["ids"]
    assert server.api().get(f"evaluations/{number}/").json()["params"] == {"C": 10}
    assert run("retract", number, "--reason", "a trial").out == "Retracted 1 result.\n"

    (tmp_path / "runs.csv").write_text("algorithm,accuracy\nxgb,0.9\nsvm,7\n")
    checked = run("submit", "runs.csv", "--dataset", "by hand", "--dry-run")
    assert (checked.code, "Line 3" in checked.out) == (2, True)

    assert run("recommend", "--dataset", "by hand", "--json").json["model"]["id"]
    assert run("datasets", "delete", "by hand", stdin="n\n").code != 0
    assert run("datasets", "delete", "by hand", "--yes").code == 0
    assert run("recommend", "--dataset", "by hand").code == 2
