"""A result's folds, link, tags and note, and how it is corrected, restored and found."""

import json
from datetime import UTC, datetime

import pytest

from autogrd_kb.evaluations.models import Evaluation
from tests.server.cast import expect, places, result

STORY = {"url": "https://runs.example/7", "tags": ["Q3", "tuned"], "note": "With the new columns."}


def values(person, **query):
    return [row["value"] for row in person.list("evaluations/", **query)]


def test_a_result_keeps_its_folds_and_its_story(owner):
    dataset = owner.add_profile(task="regression")
    sent = result(dataset, value=None, metric="neg_mean_squared_error", folds=[-2, -3], **STORY)
    stored = expect(owner.post("evaluations/", sent), 201)
    assert (stored["value"], stored["folds"]) == (2.5, [2, 3])
    assert {name: stored[name] for name in STORY} == STORY | {"tags": ["q3", "tuned"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "javascript:alert(1)"}, "https://"),
        ({"folds": [0.9, 91]}, "send 0.91"),
        ({"folds": [0.9] * 1001}, "at most 1,000"),
        ({"tags": ["a\0b"]}, "one line"),
        ({"note": "x" * 2001}, "2,000"),
        ({"params": {"name": "\ud800"}}, "params"),
        ({"supersedes": 10**30}, "no evaluation"),
    ],
)
def test_a_bad_story_is_refused_by_its_field(owner, dataset, change, cause):
    refusal = expect(owner.post_text("evaluations/", json.dumps(result(dataset) | change)), 400)
    assert places(refusal) == [(None, *change)]
    assert cause in refusal["detail"]


def test_a_lone_surrogate_that_is_already_stored_still_lists(owner, dataset):
    owner.submit(dataset, {"svm": 0.8}, params={"name": "x"})
    Evaluation.objects.update(params=r'{"name":"\ud800"}')
    assert owner.list("evaluations/")[0]["params"] == {"name": "?"}
    assert owner.read(f"datasets/{dataset}/best/")["params"] == {"name": "?"}
    assert owner.list(f"datasets/{dataset}/leaderboard/")


@pytest.mark.parametrize(("value", "status"), [(0.9, 400), (0.6, 400), (0.55, 201), (0.56, 201)])
def test_a_score_must_agree_with_its_folds(owner, dataset, value, status):
    expect(owner.post("evaluations/", result(dataset, value=value, folds=[0.5, 0.6, 0.55])), status)


def test_only_the_story_can_be_edited(owner, dataset):
    (pk,) = owner.submit(dataset, {"svm": 0.8}, note="first")["ids"]
    edited = expect(owner.patch(f"evaluations/{pk}/", {"tags": ["b", "a"]}), 200)
    assert (edited["tags"], edited["note"]) == (["a", "b"], "first")
    expect(owner.patch(f"evaluations/{pk}/", {"value": 0.9}), 400)


def test_correcting_is_one_step_and_the_audit_keeps_both(owner, admin, dataset):
    (old,) = owner.submit(dataset, {"svm": 0.88}, folds=[0.87, 0.89], **STORY)["ids"]
    new = expect(owner.post(f"evaluations/{old}/correct/", {"value": 0.78}), 201)
    assert (new["supersedes"], new["folds"], new["url"]) == (old, [], STORY["url"])
    assert (values(owner), values(owner, retracted="true")) == ([0.78], [0.88])
    (event,) = [e for e in admin.list("audit/") if e["action"] == "results.superseded"]
    assert f"0.88 (evaluation {old}) is now 0.78 (evaluation {new['id']})" in event["detail"]


def test_an_admins_correction_keeps_its_author_note_and_board(owner, admin, dataset):
    old, _ = owner.submit(dataset, {"svm": 0.88, "knn": 0.8}, note="On GPU")["ids"]
    new = expect(admin.post(f"evaluations/{old}/correct/", {"value": 0.78, "note": "Typo"}), 201)
    assert (new["submitter"], new["note"]) == ("olga", "On GPU\nTypo")
    (board,) = owner.list(f"datasets/{dataset}/leaderboard/")
    assert [standing["value"] for standing in board["standings"]] == [0.8, 0.78]


def test_a_correction_can_be_retried_but_not_forked(owner, dataset):
    (old,) = owner.submit(dataset, {"svm": 0.88}, key="run")["ids"]
    correction = result(dataset, "svm", 0.78, key="run", supersedes=old)
    new = expect(owner.post("evaluations/", correction), 201)["id"]
    assert expect(owner.post("evaluations/", correction), 200)["id"] == new
    refusal = expect(owner.post("evaluations/", correction | {"value": 0.7}), 400)
    assert f"already superseded by {new}" in refusal["detail"]
    assert values(owner) == [0.78]


def test_nobody_supersedes_anothers_result_or_one_of_another_dataset(owner, teammate, dataset):
    (old,) = owner.submit(dataset, {"svm": 0.88})["ids"]
    expect(teammate.post("evaluations/", result(dataset, supersedes=old)), 400)
    expect(owner.post("evaluations/", result(owner.add_profile(1), supersedes=old)), 400)
    assert values(owner) == [0.88]


def test_a_score_and_its_correction_never_count_together(owner, dataset):
    (old,) = owner.submit(dataset, {"svm": 0.88})["ids"]
    (new,) = owner.submit(dataset, {"svm": 0.78}, supersedes=old)["ids"]
    expect(owner.post(f"evaluations/{old}/restore/"), 400)
    owner.post(f"evaluations/{new}/retract/", {"reason": "the first was right"})
    assert values(owner) == [0.88]
    expect(owner.post(f"evaluations/{new}/restore/"), 200)
    assert values(owner) == [0.78]


def test_what_an_admin_retracted_its_sender_cannot_restore(owner, admin, dataset):
    ids = owner.submit(dataset, {"svm": 0.8, "knn": 0.7})["ids"]
    admin.post("evaluations/retract/", {"ids": ids, "reason": "a leak"})
    expect(owner.post("evaluations/restore/", {"ids": ids}), 403)
    assert expect(admin.post("evaluations/restore/", {"ids": ids}), 200) == {"restored": 2}


def test_results_are_found_by_tag_author_date_and_parameter(owner, teammate, dataset):
    owner.submit(dataset, {"svm": 0.1}, tags=["q3", "tuned"], params={"depth": 4, "kind": "rbf"})
    owner.submit(dataset, {"svm": 0.3}, tags=["q30"], params={"depth": 40, "bias": True})
    teammate.submit(dataset, {"svm": 0.2}, tags=["q3"], params={"max_depth": 4})
    Evaluation.objects.filter(value=0.1).update(created_at=datetime(2024, 3, 1, 15, tzinfo=UTC))
    for query, found in [
        ({"tag": "Q3"}, [0.2, 0.1]),
        ({"tag": ["q3", "tuned"]}, [0.1]),
        ({"author": "tom"}, [0.2]),
        ({"until": "2024-03-01"}, [0.1]),
        ({"until": "2024-03-01T14:00:00Z"}, []),
        ({"until": "2024-03-02T09:00:00+17:51"}, [0.1]),
        ({"since": "2024-03-02"}, [0.2, 0.3]),
        ({"param": "depth"}, [0.3, 0.1]),
        ({"param": "depth=4.0"}, [0.1]),
        ({"param": ["kind=rbf", "depth=4"]}, [0.1]),
        ({"param": "bias=True"}, [0.3]),
        ({"param": "(=["}, []),
        ({"ordering": "score"}, [0.3, 0.2, 0.1]),
    ]:
        assert values(owner, **query) == found, query
    expect(owner.get("evaluations/?since=0001-01-01T00:00:00%2B05:00"), 400)


def test_a_number_that_is_one_datasets_name_and_anothers_id_is_not_guessed(owner, dataset):
    named = owner.add_profile(1, name=str(dataset))

    def sent_to(reference):
        return owner.post("evaluations/", result(reference)).json()

    assert f"'name:{dataset}' or 'id:{dataset}'" in sent_to(str(dataset))["detail"]
    assert sent_to(f"name:{dataset}")["dataset"] == named
    assert sent_to(f"id:{dataset}")["dataset"] == sent_to(dataset)["dataset"] == dataset
