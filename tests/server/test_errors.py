import json

import pytest
from drf_spectacular.generators import SchemaGenerator

from autogrd_kb.api.endpoints import datasets
from tests.server.cast import ROOT, expect, result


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
    monkeypatch.setattr(datasets, "similar_datasets", lambda *asked: {}["a secret"])
    owner.client.raise_request_exception = False
    reply = owner.client.get(f"{ROOT}datasets/{dataset}/similar/")
    assert (reply.status_code, reply.json()["code"]) == (500, "server_error")
    assert b"secret" not in reply.content


def lists():
    """Every route that the schema says is paged and needs no query, with its parameters' names."""
    schema = SchemaGenerator().get_schema(public=True)
    for path, methods in schema["paths"].items():
        parameters = methods.get("get", {}).get("parameters", ())
        needs_more = any(each.get("required") and each["in"] == "query" for each in parameters)
        if any(each["name"] == "page" for each in parameters) and not needs_more:
            yield path.removeprefix(ROOT), [each["name"] for each in parameters]


def test_every_list_refuses_a_misspelt_filter_and_takes_those_that_it_documents(admin):
    dataset = admin.add_profile()
    paths = [each for each in lists() if "{" not in each[0] or each[0].startswith("datasets/")]
    assert len(paths) > 10
    for path, names in paths:
        path = path.replace("{id}", str(dataset))
        assert "Did you mean 'page_size'" in expect(admin.get(path, pagesize=1), 400)["detail"]
        expect(admin.get(path, format="json", **dict.fromkeys(set(names) - {"id"}, "")), 200)
    refusal = expect(admin.get("evaluations/", datset=1), 400)
    assert refusal["errors"][0]["field"] == "datset"
    assert "Did you mean 'dataset'" in refusal["detail"]


def test_a_body_may_be_larger_than_a_form(owner, dataset):
    body = json.dumps([result(dataset)]).replace("[", "[" + " " * (3 << 20))
    assert expect(owner.post_text("evaluations/", body), 201)["created"] == 1
