"""The four months of docs/team.md, against a real server with PostgreSQL and Redis."""

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import autogrd
from autogrd import cli
from tests.harness.server import ROOT, WITH_STARTER

pytestmark = [pytest.mark.live, pytest.mark.team, pytest.mark.slow]


def snapshot(seed, after_break=False, rows=400):
    price, sign = (70, -1) if after_break else (50, 1)
    random = np.random.default_rng(seed)
    days, spend = random.integers(0, 3000, rows), random.normal(price, 10, rows).round(2)
    plan = random.choice(["basic", "plus", "max"], rows)
    risk = 3 * np.cos(days * 2 * np.pi / 30) + sign * (
        (spend - price) / 3 + 3 * (plan == "basic") - 1
    )
    cancelled = np.where(risk + random.logistic(size=rows) > 0, "yes", "no")
    columns = {"days_as_customer": days, "spend": spend, "plan": plan, "cancelled": cancelled}
    return pd.DataFrame(columns)


MAY, JULY = snapshot(2, after_break=True), snapshot(4, after_break=True)
FILES = {
    "march": snapshot(0),
    "april": snapshot(1),
    "may-open": MAY.drop(columns="cancelled"),
    "may": MAY,
    "june": snapshot(3, after_break=True),
}


@pytest.fixture
def server(make_server):
    return make_server("team", **WITH_STARTER)


@pytest.fixture
def told(server, tmp_path, monkeypatch):
    """The page's variables, once all of its code has run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUTOGRD_URL", server.url)
    for name in ("ann", "bob"):
        monkeypatch.setenv(f"{name.upper()}_TOKEN", server.token(name))
    for month, frame in FILES.items():
        frame.to_csv(f"churn-{month}.csv", index=False)
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/team.md").read_text(), re.M | re.S)
    exec("\n".join(blocks), variables := {})
    return variables


def auc(model, rows):
    return roc_auc_score(rows.cancelled, model.predict_proba(rows)[:, 1])


def test_the_four_months(told, server, make_server, tmp_path):
    check_that_what_won_in_march_leads_in_april(told)
    check_the_track_record(told)
    check_the_challenger(told)
    check_the_commands(told, server, tmp_path)
    check_the_archive(server, make_server, tmp_path)


def check_that_what_won_in_march_leads_in_april(told):
    advice, champion, X, y = told["advice"], told["champion"], told["X"], told["y"]
    assert told["comparison"].verdict == "better"
    assert 0 < told["comparison"].low < told["comparison"].difference
    assert advice.table["algorithm"][0] == "billing-cycle"
    assert "churn-march" in advice.reasons[0]
    assert (champion.algorithm, champion.submitter) == ("billing-cycle", "ann")
    assert (champion.dataset, champion.tags) == (told["march"].id, ("production",))
    assert champion.value == pytest.approx(told["scores"].mean())
    assert champion.url in str(champion)

    expected = told["pipeline"].fit(X, y).predict_proba(X)
    exec(advice.code(), pasted := {"__name__": "pasted"})
    for model in (champion.estimator(), advice.estimator(), pasted["model"]):
        np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected, atol=1e-6)
    assert list(told["model"].to_json()["history"]["rows"]) == [400, 400]
    assert told["model"].leaderboard.set_index("algorithm")["weight"]["billing-cycle"] >= 0.5


def check_the_track_record(told):
    record, model = told["record"], told["model"]
    assert record.snapshot.tolist() == ["churn-may-open", "churn-may", "churn-june"]
    assert (set(record.model), record.holds.tolist()) == ({model.id}, [None, False, False])
    assert record.drifted.tolist() == [["spend"]] * 3
    assert record.score[1] == pytest.approx(auc(model, MAY))
    assert told["at_risk"].cancelled.tolist() == model.predict(MAY).tolist()


def check_the_challenger(told):
    in_use = told["bob"].model(group="churn")
    assert (in_use.id, told["challenger"].verdict) == (told["challenger"].id, "better")
    assert list(in_use.to_json()["history"]["rows"][-3:]) == [0, 400, 280]
    assert auc(in_use, JULY) > auc(told["model"], JULY) + 0.1
    with pytest.raises(UserWarning, match="in use"), warnings.catch_warnings(action="error"):
        told["ann"].delete_dataset("churn-june")


def check_the_commands(told, server, folder):
    def run(*words):
        login = {"AUTOGRD_URL": server.url, "AUTOGRD_TOKEN": server.token("ann")}
        return CliRunner().invoke(cli.autogrd, words, env=login, catch_exceptions=False)

    first, second = told["model"].id, told["challenger"].id
    assert re.search(r"churn-june .* no +spend", run("groups", "track-record", "churn").output)
    assert len(run("groups", "predictions", "churn-may-open").stdout.splitlines()) == 401
    refused = run("datasets", "edit", "churn-june", "--visibility", "private")
    assert (refused.exit_code, f"Model {second} (in use)" in refused.output) == (1, True)
    assert run("groups", "roll-back", "churn").output == f"Model {first} is now in use.\n"
    run("models", "promote", str(second), "--reason", "Once more")
    assert "Once more" in run("groups", "show", "churn").output
    listed = json.loads(run("models", "--group", "churn", "--json").stdout)
    assert [(each["id"], each["in_use"]) for each in listed] == [(second, True), (first, False)]
    run("models", "download", "--group", "churn", "--output", str(folder / "model"))
    assert auc(autogrd.load(folder / "model"), JULY) == auc(told["bob"].model(second), JULY)


def check_the_archive(server, make_server, folder):
    server.manage("export", folder / "archive.zip")
    copy = make_server(start=False, migrated=True)
    copy.manage("prepare")
    copy.manage("import", folder / "archive.zip")
    copy.tokens = dict(server.tokens)
    copy.start_web()
    for route in ("status", "track-record"):
        ours, theirs = (each.api().get(f"groups/{route}/?group=churn") for each in (server, copy))
        assert (ours.status_code, ours.json()) == (200, theirs.json())
