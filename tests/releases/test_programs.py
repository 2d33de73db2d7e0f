"""What users wrote against each release, and pickled with it, still works."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.harness.receiver import Receiver
from tests.harness.server import WITH_STARTER


def releases_with(name):
    found = sorted(Path(__file__).parent.glob(f"stored/*/{name}"))
    return pytest.mark.parametrize("release", [path.parent for path in found], ids=lambda p: p.name)


@releases_with("estimators.pickle")
def test_pickled_estimators_predict_as_they_did(release):
    frame = pd.read_csv(release / "table.csv")
    for target, model, predicted in pickle.loads((release / "estimators.pickle").read_bytes()):
        assert model.predict(frame.drop(columns=target)).tolist() == pytest.approx(predicted)


@pytest.mark.live
@pytest.mark.slow
@releases_with("program.py")
def test_a_program_that_uses_every_public_name_runs(make_server, release, tmp_path):
    server = make_server(**WITH_STARTER, AUTOGRD_WEBHOOK_HOSTS="127.0.0.1")
    shutil.copy(release / "table.csv", tmp_path)  # a snippet reads it by its bare name
    with Receiver() as receiver:
        done = subprocess.run(
            [sys.executable, release / "program.py"],
            env=server.environment | {"AUTOGRD_TOKEN": server.token(), "WEBHOOK_URL": receiver.url},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
