"""From a raw file of rare events to ranked rows with reasons, over HTTP and through MLflow."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pandas as pd
import pytest
from click.testing import CliRunner

import autogrd
from autogrd.cli import autogrd as commands
from tests.harness.inline import run_jobs
from tests.harness.processes import PATIENCE_SECONDS
from tests.harness.rare_events import payments
from tests.harness.services import Service
from tests.server.cast import expect
from tests.server.test_fits import build

pytestmark = [pytest.mark.slow, pytest.mark.live]

# A process that has only what the folder carries and requires: not even this package.
ELSEWHERE = """
import json, sys
sys.path[:] = [each for each in sys.path if each and each not in sys.argv[2:]]
sys.modules.update(dict.fromkeys(["django", "celery", "httpx", "xgboost"]))
import pandas, mlflow.pyfunc
model = mlflow.pyfunc.load_model(sys.argv[1])
assert sys.modules["ranking"].__file__.startswith(sys.argv[1])
print(json.dumps(model.predict(pandas.read_csv(sys.stdin, dtype={"channel": "category"})).tolist()))
"""


class MlflowServer(Service):
    def __init__(self, model):
        self.model = model

    def start(self):
        self.url = f"http://127.0.0.1:{self.port}"
        serve = ["models", "serve", "-m", self.model, "-p", self.port, "--env-manager", "local"]
        self.run(sys.executable, "-m", "mlflow", *serve)

    def answers(self):
        try:
            return httpx.get(f"{self.url}/ping", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def predict(self, **body):
        sent = {"json": body, "timeout": PATIENCE_SECONDS, "trust_env": False}
        return (
            httpx.post(f"{self.url}/invocations", **sent).raise_for_status().json()["predictions"]
        )


def test_ranked_rows_with_ids_reasons_and_a_threshold_for_a_cost(owner, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for uvicorn
    monkeypatch.chdir(tmp_path)
    table = owner.add_table(content=payments(1500, 0).to_csv(index=False).encode(), target="fraud")
    run_jobs("profile")
    fit = f"fits/{build(owner, table)['id']}/"
    tuned = expect(owner.post(f"{fit}threshold/", {"false_alarm": 5, "miss": 100}), 200)["expected"]

    new = payments(100, 1)
    is_fraud, rows = new.pop("fraud") == "yes", new.to_dict("records")
    reply = expect(owner.post(f"{fit}predict/", {"rows": rows, "reasons": 3}), 200)
    served = pd.DataFrame(reply["details"])
    ranked = served.sort_values("probability of yes", ascending=False)
    flagged = served.fraud == "yes"
    assert served.payment_id.tolist() == new.payment_id.tolist()
    assert is_fraud[ranked.index[:20]].sum() >= 0.8 * is_fraud.sum() > 0
    assert set(ranked["reason 1"][:5]) == {"risk"}
    assert flagged.equals(served["probability of yes"] > tuned["threshold"])
    cost = 5 * (flagged & ~is_fraud).sum() + 100 * (~flagged & is_fraud).sum()
    assert cost < min(5 * (~is_fraud).sum(), 100 * is_fraud.sum())  # of flagging all, or none

    (tmp_path / "model").write_bytes(owner.get(f"{fit}file/").getvalue())
    exported = CliRunner().invoke(
        commands, ["to-mlflow", "model", "export"], catch_exceptions=False
    )
    assert exported.stdout.endswith("Saved in export.\n")
    folder = tmp_path / "export"
    required = (folder / "requirements.txt").read_text()
    assert f"pandas=={pd.__version__}" in required and "autogrd" not in required
    assert not list(folder.rglob("*.pkl")) and "payment_id" in (folder / "MLmodel").read_text()
    with pytest.raises(autogrd.InputError, match="already there"):
        autogrd.load(tmp_path / "model").to_mlflow(folder)

    command = [sys.executable, "-c", ELSEWHERE, folder, Path(autogrd.__file__).parents[1]]
    sent = {"input": new.to_csv(index=False), "text": True}
    assert json.loads(subprocess.check_output(command, **sent)) == reply["predictions"]
    with MlflowServer(folder) as mlflow:
        assert mlflow.predict(dataframe_records=rows) == reply["predictions"]
        answer = mlflow.predict(dataframe_records=rows, params={"reasons": 3})
    pd.testing.assert_frame_equal(pd.DataFrame(answer), served)
