"""A parameter keeps its type, and only a type that changes the model makes another trial."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.evaluations.models.results import trial_of
from autogrd_kb.operations.archive.reader import import_archive
from tests.server.cast import expect

ARCHIVE = Path(__file__).parents[1] / "releases/stored/1.0/archive.zip"


@pytest.mark.parametrize(("name", "trials"), [("max_features", 2), ("max_depth", 1)])
def test_1_and_1_point_0_are_two_trials_only_where_they_are_two_models(
    owner, dataset, name, trials
):
    owner.submit(dataset, {"random-forest": 0.8}, params={name: 1})
    owner.submit(dataset, {"random-forest": 0.9}, params={name: 1.0})

    assert owner.read(f"datasets/{dataset}/best/")["trials"] == trials
    for wanted in ("1", "1.0"):
        found = owner.list("evaluations/", param=f"{name}={wanted}")
        assert [repr(each["params"][name]) for each in found] == ["1.0", "1"]


def test_a_file_whose_whole_numbers_lost_their_point_adds_nothing(owner, dataset):
    def created(one):
        rows = f"algorithm,accuracy,param_max_samples,param_ccp_alpha\nrf,0.9,{one},{one}\n"
        sent = owner.post_file("evaluations/import/", "r.csv", rows.encode(), dataset="table-0")
        return sent.json()["created"]

    assert (created("1.0"), created("1")) == (1, 0)


def test_a_correction_keeps_what_rebuilding_needs(owner, dataset):
    [first] = owner.submit(dataset, {"svm": 0.8}, seed=42, raw_columns=True)["ids"]
    expect(owner.post(f"evaluations/{first}/correct/", {"value": 0.9}), 201)

    best = owner.read(f"datasets/{dataset}/best/")
    assert (best["value"], best["seed"], best["raw_columns"]) == (0.9, 42, True)


@pytest.mark.slow
def test_an_old_archive_gets_back_the_shares_that_are_certain(db, tmp_path):
    cases = [  # the task, the protocol, what is stored, and what is right
        ("classification", "", '{"a":1,"max_samples":1}', '{"a":1,"max_samples":1.0}'),
        ("classification", "", '{"rf__min_samples_split":1}', '{"rf__min_samples_split":1.0}'),
        ("classification", "", '{"max_features":1}', '{"max_features":1}'),
        ("regression", "", '{"max_features":1}', '{"max_features":1.0}'),
        ("regression", "", '{"max_samples":10}', '{"max_samples":10}'),
        ("regression", "counts", '{"max_features":1}', '{"max_features":1}'),
        ("regression", "counts", '{"max_features":12}', '{"max_features":12}'),
    ]
    with ZipFile(ARCHIVE) as original, ZipFile(tmp_path / "old.zip", "w") as copy:
        files = {name: original.read(name) for name in original.namelist()}
        algorithms, rows = (
            list(map(json.loads, files[f"records/evaluations.{model}.jsonl"].splitlines()))
            for model in ("algorithm", "evaluation")
        )
        forests = {
            each["task"]: each["id"] for each in algorithms if each["name"] == "random-forest"
        }
        for row, (task, protocol, stored, _) in zip(rows, cases, strict=False):
            row |= {"algorithm_id": forests[task], "params": stored, "protocol": protocol}
            row["dataset_id"] = rows[0]["dataset_id"]
        files["records/evaluations.evaluation.jsonl"] = "\n".join(map(json.dumps, rows))
        for name, content in files.items():
            copy.writestr(name, content)

    import_archive(tmp_path / "old.zip")

    mended = [Evaluation.objects.get(pk=row["id"]) for row in rows[: len(cases)]]
    assert [each.params for each in mended] == [right for *_, right in cases]
    assert [each.trial for each in mended] == [trial_of(right) for *_, right in cases]


def test_the_pages_code_builds_the_result_as_it_was_run(owner, table, client):
    [number] = owner.submit(table, {"bagging": 0.9}, seed=4217, raw_columns=True)["ids"]
    client.force_login(owner.user)

    for page in (reverse("portal:result", args=[number]), reverse("portal:dataset", args=[table])):
        assert "random_state=4217" in strip_tags(client.get(page).text), page
