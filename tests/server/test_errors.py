import pytest

from autogrd_kb.api.endpoints import datasets
from tests.server.cast import ROOT


@pytest.mark.parametrize(
    ("call", "status", "code"),
    [
        (lambda me: me.post_text("evaluations/", "{"), 400, "invalid"),
        (lambda me: me.post_text("evaluations/", "[" * 100_000), 400, "invalid"),
        (lambda me: me.post_text("datasets/", "[]"), 400, "invalid"),
        (lambda me: me.post_text("metrics/", '{"\\ud800": 1}'), 400, "invalid"),
        (lambda me: me.get("evaluations/", dataset=10**30), 400, "invalid"),
        (lambda me: me.get("audit/"), 403, "forbidden"),
        (lambda me: me.get(f"datasets/{10**30}/"), 404, "not_found"),
        (lambda me: me.get("datasets/", page=9), 404, "not_found"),
        (lambda me: me.post("datasets"), 404, "not_found"),
        (lambda me: me.delete("families/"), 405, "method_not_allowed"),
        (lambda me: me.post_file("evaluations/", "a.csv", b"1"), 415, "unsupported_media_type"),
    ],
)
def test_every_refusal_has_one_shape(owner, call, status, code):
    reply = call(owner)
    assert (reply.status_code, reply.json()["code"]) == (status, code)
    assert reply.json().keys() == {"code", "detail", "errors"}


def test_a_crash_has_that_shape_too_and_gives_nothing_away(owner, dataset, monkeypatch):
    monkeypatch.setattr(datasets, "leaderboards", lambda dataset: {}["a secret"])
    owner.client.raise_request_exception = False
    reply = owner.client.get(f"{ROOT}datasets/{dataset}/leaderboard/")
    assert (reply.status_code, reply.json()["code"]) == (500, "server_error")
    assert b"secret" not in reply.content
