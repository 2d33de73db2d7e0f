import json
import math

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from autogrd_kb.evaluations.models import Algorithm, Evaluation
from autogrd_kb.jobs.models import Job
from tests.server.cast import expect, names, places, result


def test_one_result_is_stored_under_its_algorithms_one_name(owner, dataset):
    sent = result(dataset, "XGBClassifier", 0.91, "ROC-AUC", params={"depth": 3}, protocol="cv5")
    stored = expect(owner.post("evaluations/", sent), 201)
    assert (stored["algorithm"], stored["family"]) == ("xgboost", "boosting")
    assert (stored["metric"], stored["params"]) == ("roc_auc", {"depth": 3})
    assert "Nothing to be compared with" in stored.pop("notes")[0]
    assert owner.list("evaluations/", dataset=dataset) == [stored]


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"value": 93}, "value", "send 0.93"),
        ({"value": math.nan}, "value", "finite"),
        ({"value": math.inf, "metric": "log_loss"}, "value", "finite"),
        ({"value": 10**400, "metric": "log_loss"}, "value", "larger"),
        ({"value": True}, "value", "number"),
        ({"value": None}, "value", "failed"),
        ({"status": "timeout"}, "value", "has no value"),
        ({"status": "meh"}, "status", "out-of-memory"),
        ({"metric": "rmse"}, "metric", "regression metric"),
        ({"metric": "vibes"}, "metric", "not a known metric"),
        ({"metric": ""}, "metric", "Name the metric"),
        ({"algorithm": "our-model"}, "family", "new algorithm"),
        ({"algorithm": "our-model", "family": "linear"}, "family", "not a classification family"),
        ({"algorithm": "a\0b"}, "algorithm", "one line"),
        ({"dataset": 10**30}, "dataset", "no dataset"),
        ({"dataset": "\ud800"}, "dataset", "no dataset"),
        ({"fit_seconds": -1}, "fit_seconds", "0 or more"),
        ({"protocal": "cv"}, "protocal", "Did you mean 'protocol'"),
    ],
)
def test_one_bad_row_refuses_the_list_and_is_named(owner, dataset, change, field, cause):
    good = result(dataset, "brand-new", family="svm")
    body = json.dumps([good, result(dataset) | change])
    refusal = expect(owner.post_text("evaluations/", body), 400)
    assert places(refusal) == [(1, field)]
    assert cause in refusal["detail"]
    assert not Evaluation.objects.exists()
    assert not Algorithm.objects.filter(name="brand-new").exists()


def test_every_bad_row_is_reported_at_once(owner, dataset):
    batch = [
        result(dataset, value=2),
        result(dataset),
        "text",
        {"dataset": dataset, "metric": "acc"},
    ]
    refusal = expect(owner.post("evaluations/", batch), 400)
    assert places(refusal) == [(0, "value"), (2, None), (3, "algorithm")]


def test_too_long_a_list_is_refused(owner, dataset, monkeypatch):
    monkeypatch.setenv("AUTOGRD_MAX_EVALUATIONS", "2")
    assert "limit of 2" in expect(owner.post("evaluations/", [result(dataset)] * 3), 400)["detail"]


def test_a_retry_with_the_same_key_adds_nothing(owner, dataset):
    batch = [result(dataset, "svm", key="run-7"), result(dataset, "knn", key="run-7")]
    first = expect(owner.post("evaluations/", batch), 201)
    again = expect(owner.post("evaluations/", batch), 200)
    assert (again["ids"], again["created"], again["repeated"]) == (first["ids"], 0, 2)
    assert expect(owner.post("evaluations/", batch[1]), 200)["id"] == first["ids"][1]
    assert Evaluation.objects.count() == 2


def test_a_key_cannot_stand_for_two_results_but_two_people_can_share_it(owner, teammate, dataset):
    expect(owner.post("evaluations/", result(dataset, key="k")), 201)
    other = result(dataset, value=0.89, key="k")
    assert places(expect(owner.post("evaluations/", other), 400)) == [(None, "key")]
    expect(teammate.post("evaluations/", other), 201)


def test_a_new_algorithm_is_added_with_its_family_and_keeps_it(owner, dataset):
    assert owner.submit(dataset, {"Our Net": 0.8}, family="NNET")["new_algorithms"] == ["Our Net"]
    assert (
        "stays in the family" in owner.submit(dataset, {"our_net": 0.8}, family="svm")["notes"][0]
    )
    assert names(owner.list("algorithms/", search="our", family="neural-network")) == ["Our Net"]


def test_a_negated_score_is_converted(owner):
    dataset = owner.add_profile(task="regression")
    sent = result(dataset, value=-2.5, metric="neg_mean_squared_error")
    stored = expect(owner.post("evaluations/", sent), 201)
    assert (stored["metric"], stored["value"]) == ("mse", 2.5)


def test_repeats_enter_as_their_median_a_sweep_as_its_best_and_a_failure_last(owner, dataset):
    batch = [result(dataset, "knn", value, params={"k": k}) for k, value in [(1, 0.6), (5, 0.75)]]
    batch += [result(dataset, "svm", value, params={"C": 1}) for value in (0.7, 0.99)]
    batch += [result(dataset, "svm", 0.72, params={"C": 1.0})]
    batch += [result(dataset, "mlp", None, status="timeout")]
    expect(owner.post("evaluations/", batch), 201)
    (board,) = owner.list(f"datasets/{dataset}/leaderboard/")
    assert [tuple(standing.values())[:5] for standing in board["standings"]] == [
        ("knn", 0.75, "ok", 1, 2),
        ("svm", 0.72, "ok", 3, 1),
        ("mlp", None, "timeout", 1, 1),
    ]


def test_results_meet_other_peoples_only_under_a_named_protocol(owner, teammate, dataset):
    owner.submit(dataset, {"svm": 0.8})
    assert teammate.submit(dataset, {"knn": 0.8})["notes"] != []
    owner.submit(dataset, {"svm": 0.8}, protocol="holdout")
    assert teammate.submit(dataset, {"knn": 0.8}, protocol="holdout")["notes"] == []
    boards = owner.list(f"datasets/{dataset}/leaderboard/")
    sizes = {board["protocol"]: len(board["standings"]) for board in boards}
    assert sizes == {"unnamed, by olga": 1, "unnamed, by tom": 1, "holdout": 2}


def test_repeats_that_disagree_are_flagged_until_one_is_retracted(owner, teammate, dataset):
    first = owner.submit(dataset, {"svm": 0.8, "knn": 0.7}, protocol="cv")["ids"]
    second = teammate.submit(dataset, {"svm": 0.6, "knn": 0.71}, protocol="cv")["ids"]
    assert [e["id"] for e in owner.list("evaluations/", flag="disagrees")] == [second[0], first[0]]
    expect(teammate.post(f"evaluations/{second[0]}/retract/", {"reason": "wrong folds"}), 200)
    assert owner.list("evaluations/", flag="disagrees") == []


@pytest.mark.parametrize(
    ("rival", "value", "flag"), [(0.8, 0.999, "too-good"), (0.8, 0.9, ""), (0.98, 1.0, "")]
)
def test_a_result_far_ahead_on_a_hard_table_looks_too_good(owner, dataset, rival, value, flag):
    owner.submit(dataset, {"svm": rival})
    assert expect(owner.post("evaluations/", result(dataset, value=value)), 201)["flag"] == flag


def test_a_retracted_result_stays_on_record_and_a_retry_does_not_revive_it(owner, dataset):
    (stored,) = owner.submit(dataset, {"svm": 0.8}, key="k")["ids"]
    expect(owner.post(f"evaluations/{stored}/retract/", {"reason": " "}), 400)
    expect(owner.post(f"evaluations/{stored}/retract/", {"reason": "a leak"}), 200)
    again = expect(owner.post("evaluations/", result(dataset, "svm", 0.8, key="k")), 200)
    assert "still retracted" in again["notes"][0]
    assert owner.list("evaluations/") == owner.list(f"datasets/{dataset}/leaderboard/") == []
    assert owner.list("evaluations/", retracted="true")[0]["retraction_reason"] == "a leak"


def test_several_are_retracted_together_or_not_at_all(owner, teammate, dataset):
    own = owner.submit(dataset, {"svm": 0.8, "knn": 0.7})["ids"]
    others = teammate.submit(dataset, {"svm": 0.8})["ids"]
    expect(owner.post("evaluations/retract/", {"ids": own + others, "reason": "r"}), 403)
    expect(owner.post("evaluations/retract/", {"ids": [*own, 10**6], "reason": "r"}), 404)
    reply = owner.post("evaluations/retract/", {"ids": own, "reason": "r"})
    assert expect(reply, 200) == {"retracted": 2}


@pytest.mark.slow
def test_a_burst_of_submissions_queues_one_retraining(owner, dataset):
    for value in range(50, 70):
        owner.submit(dataset, {"svm": value / 100})
    assert list(Job.objects.values_list("kind", "key")) == [("train", "classification")]


def test_results_on_a_private_dataset_queue_no_retraining(owner):
    owner.submit(owner.add_profile(visibility="private"), {"svm": 0.8})
    assert not Job.objects.exists()


def test_queries_do_not_grow_with_the_rows(owner, dataset):
    def queries(rows):
        with CaptureQueriesContext(connection) as captured:
            expect(owner.post("evaluations/", [result(dataset, "svm")] * rows), 201)
            owner.list("evaluations/")
        return len(captured)

    queries(1)
    assert queries(40) == queries(2)


@pytest.mark.parametrize(
    "damage", [{"value": None}, {"value": math.inf}, {"status": "failed"}, {"key": "k"}]
)
def test_the_database_itself_refuses_a_senseless_result(owner, dataset, damage):
    owner.submit(dataset, {"svm": 0.8}, key="k")
    (second,) = owner.submit(dataset, {"svm": 0.8})["ids"]
    with pytest.raises(IntegrityError), transaction.atomic():
        Evaluation.objects.filter(pk=second).update(**damage)
