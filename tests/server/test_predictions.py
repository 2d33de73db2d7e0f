"""Out-of-fold predictions, sent to the API, give results that the server has computed."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Evaluation
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.server.cast import expect, result

FRAME = pd.read_csv(io.BytesIO(table_csv(0)))
SHARES = 1 / (1 + np.exp(-FRAME["a"]))


@pytest.fixture
def table(owner):
    added = owner.add_table()
    run_jobs("profile")
    return added


def test_a_list_and_a_file_give_every_metric_on_the_datasets_folds(owner, teammate, table):
    folds = owner.read(f"datasets/{table}/folds/")
    tests = [fold["test"] for fold in folds["folds"]]
    expected = [roc_auc_score(FRAME["label"][rows], SHARES[rows]) for rows in tests]
    body = {"dataset": table, "algorithm": "svm", "predictions": SHARES.tolist(), "key": "ci-1"}
    file = SHARES.to_frame("yes").to_csv(index=False).encode()
    form = {"algorithm": "svm", "details": json.dumps({"key": "ci-1", "params": {"C": 2}})}

    assert expect(owner.post("evaluations/", body), 201)["created"] == 6
    assert expect(owner.post("evaluations/", body), 200)["repeated"] == 6
    expect(teammate.post_file(f"datasets/{table}/out-of-fold/", "oof.csv", file, **form), 201)

    stored = owner.list("evaluations/", metric="roc_auc", source="predictions")
    assert [each["params"] for each in stored] == [{"C": 2}, {}]
    for each in stored:
        assert (each["protocol"], each["folds"]) == (folds["protocol"], pytest.approx(expected))


def test_what_cannot_be_scored_is_refused_and_nothing_is_stored(owner, table):
    def refusal(**fields):
        body = {"dataset": table, "algorithm": "svm", "predictions": SHARES.tolist()} | fields
        return expect(owner.post("evaluations/", body), 400)["detail"]

    assert "79 rows" in refusal(predictions=SHARES[1:].tolist())
    assert "Leave out the metric" in refusal(metric="accuracy", value=1)
    assert "only the profile" in refusal(dataset=owner.add_profile())
    for odd in (Dataset.objects.get(pk=table).file.path, None, 3, {}, [[{}]] * 80, [[1], 2] * 40):
        assert refusal(predictions=odd)
    claimed = {"results": [result(table)]}
    expect(owner.post(f"datasets/{table}/out-of-fold/scores/", claimed), 400)
    assert not Evaluation.objects.exists()


@pytest.mark.parametrize("target", ["label", "amount"])
def test_a_new_name_needs_no_family(owner, target):
    table = owner.add_table(target=target)
    run_jobs("profile")
    body = {"dataset": table, "algorithm": "ours", "predictions": SHARES.tolist()}
    assert expect(owner.post("evaluations/", body), 201)["new_algorithms"] == ["ours"]
    assert {each["family"] for each in owner.list("evaluations/")} == {"other"}
