import uuid

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

import autogrd
from autogrd.cli import autogrd as command

pytestmark = pytest.mark.live

FRAME = load_wine(as_frame=True).frame
X, Y = FRAME.drop(columns="target"), FRAME["target"]


@pytest.mark.parametrize("upload", [True, False])
def test_predictions_are_scored_where_the_table_is(server, proxy, upload, tmp_path, monkeypatch):
    client = autogrd.Client(proxy.url, server.token(), progress=False)
    details = {"name": uuid.uuid4().hex, "visibility": "private", "upload": upload}
    dataset = client.add_dataset(FRAME, "target", **details)
    model, folds = GaussianNB(var_smoothing=1e-5), client.splitter(dataset)
    shares = cross_val_predict(model, X, Y, cv=folds, method="predict_proba")

    with pytest.raises(autogrd.InputError, match="177 rows"):
        client.submit(dataset, model, predictions=shares[1:])
    client.submit(dataset, model, predictions=shares, protocol=folds, tags="mine")

    (stored,) = client.evaluations(dataset, metric="log_loss", source="predictions")
    expected = -cross_val_score(model, X, Y, cv=folds, scoring="neg_log_loss")
    assert stored.folds == pytest.approx(expected)
    assert (stored.params, stored.tags) == ({"var_smoothing": 1e-5}, ("mine",))
    if upload:
        np.savetxt(file := tmp_path / "labels.txt", shares.argmax(axis=1))
        monkeypatch.setenv("AUTOGRD_TOKEN", server.token())
        arguments = f"--url {server.url} --dataset {dataset.id} --algorithm lda"
        command.commands["submit"].main(
            [*arguments.split(), "--predictions", str(file)], standalone_mode=False
        )
        assert len(client.evaluations(dataset, algorithm="lda")) == 3
    else:
        sent = b"".join(request.body for request in proxy.requests).decode()
        assert not any(repr(share) in sent for share in shares[:, 0].tolist() if 0 < share < 1)
    client.delete_dataset(dataset)
