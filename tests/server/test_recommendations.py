import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Metric
from ranking.rankers.methods import METHODS
from tests.harness.inline import run_jobs
from tests.server.cast import expect, made_up_profile, names, places, result


def advice(person, dataset, **query):
    return person.read(f"datasets/{dataset}/recommendation/", **query)


def test_with_no_evidence_the_answer_says_what_would_help(viewer, dataset):
    answer = advice(viewer, dataset)
    assert (answer["enough_evidence"], answer["model"]) == (False, None)
    assert answer["notes"]


def test_every_method_ranks_best_first_and_names_its_model(viewer, taught, dataset):
    (served,) = viewer.list("models/", metric="accuracy", served="true")
    for method in METHODS:
        answer = advice(viewer, dataset, method=method)
        assert (answer["metric"], answer["method"]) == ("accuracy", method)
        assert answer["model"]["id"] == served["id"]
        assert names(answer["algorithms"]) == ["random-forest", "svm", "knn"], method
        assert names(answer["families"]) == ["random-forest", "svm", "nearest-neighbors"], method


def test_top_and_families_narrow_the_answer(viewer, taught, dataset):
    assert names(advice(viewer, dataset, top=1)["algorithms"]) == ["random-forest"]
    assert names(advice(viewer, dataset, families="NN,svm")["algorithms"]) == ["svm", "knn"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"metric": "rmse"}, "regression metric"),
        ({"method": "magic"}, "method"),
        ({"top": 0}, "top"),
        ({"max_fit_seconds": "nan"}, "max_fit_seconds"),
        ({"families": "linear"}, "not a classification family"),
    ],
)
def test_a_senseless_question_is_refused(viewer, dataset, query, cause):
    assert (
        cause in expect(viewer.get(f"datasets/{dataset}/recommendation/", **query), 400)["detail"]
    )


@pytest.mark.slow
def test_the_advice_follows_new_results_and_their_retraction(owner, taught, dataset):
    assert advice(owner, dataset)["algorithms"][0]["name"] == "random-forest"
    ids = [owner.submit(each, {"xgboost": 0.95})["ids"][0] for each in taught]
    run_jobs("train")
    assert advice(owner, dataset)["algorithms"][0]["name"] == "xgboost"

    expect(owner.post("evaluations/retract/", {"ids": ids, "reason": "a leak"}), 200)
    run_jobs("train")
    assert "xgboost" not in names(advice(owner, dataset)["algorithms"])


def test_a_datasets_own_scores_show_before_any_retraining(owner, taught):
    private = owner.add_profile(visibility="private")
    assert {pick["measured"] for pick in advice(owner, private)["algorithms"]} == {None}
    owner.submit(private, {"svm": 0.61, "knn": 0.62})
    measured = {pick["name"]: pick["measured"] for pick in advice(owner, private)["algorithms"]}
    assert measured == {"random-forest": None, "svm": 0.61, "knn": 0.62}


def test_a_private_dataset_teaches_no_shared_model(owner, taught, dataset):
    private = owner.add_profile(7, visibility="private")
    owner.submit(private, {"xgboost": 0.99, "svm": 0.5})
    owner.submit(taught[0], {"svm": 0.8})
    run_jobs("train")
    answer = advice(owner, dataset)
    assert answer["model"]["datasets"] == len(taught)
    assert "xgboost" not in names(answer["algorithms"])


@pytest.mark.slow
def test_a_dataset_made_private_or_deleted_is_no_ones_neighbour_even_before_retraining(
    owner, teammate, taught, dataset
):
    assert {near["id"] for near in advice(teammate, dataset)["similar"]} == set(taught)
    expect(owner.patch(f"datasets/{taught[0]}/", {"visibility": "private"}), 200)
    expect(owner.delete(f"datasets/{taught[1]}/"), 204)
    assert {near["id"] for near in advice(teammate, dataset)["similar"]} == set(taught[2:])
    run_jobs("train")
    assert advice(teammate, dataset)["model"]["datasets"] == 2


def test_a_profile_gets_the_stored_datasets_advice_and_is_not_kept(viewer, taught, dataset):
    stored, count = advice(viewer, dataset), Dataset.objects.count()
    for body in ({"profile": made_up_profile()}, made_up_profile()):
        assert expect(viewer.post("recommendations/", body), 200) == stored | {"dataset": None}
    assert Dataset.objects.count() == count


def test_scores_sent_with_a_profile_are_checked_and_shown(viewer, taught):
    known = [{"algorithm": "SVC", "metric": "acc", "value": 0.6}]
    body = {"profile": made_up_profile(), "results": known, "families": ["svm"]}
    assert expect(viewer.post("recommendations/", body), 200)["algorithms"][0]["measured"] == 0.6
    known[0]["value"] = 60
    assert places(expect(viewer.post("recommendations/", body), 400)) == [(0, "value")]


def test_a_teams_own_metric_gets_advice_in_its_direction(owner, taught, dataset):
    cost = {"name": "cost", "task": "classification", "higher_is_better": False}
    expect(owner.post("metrics/", cost), 201)
    batch = [result(d, a, v, "cost") for d in taught for a, v in [("svm", 900), ("knn", 100)]]
    expect(owner.post("evaluations/", batch), 201)
    run_jobs("train")
    assert names(advice(owner, dataset, metric="cost")["algorithms"]) == ["knn", "svm"]


def test_asking_again_reads_little_and_adds_no_record(viewer, taught, dataset):
    first = advice(viewer, dataset)
    with CaptureQueriesContext(connection) as queries:
        assert advice(viewer, dataset) == first
    assert len(queries) == 3  # the token, the dataset, and whether anything has changed
    (record,) = viewer.list("recommendations/", dataset=dataset)
    assert (record["model"], record["algorithms"]) == (
        first["model"]["id"],
        names(first["algorithms"]),
    )


def test_a_metric_with_no_results_borrows_from_a_related_one_and_says_so(owner):
    datasets = [owner.add_profile(seed, "regression") for seed in range(3)]
    for each in datasets:
        owner.submit(each, {"svm": 4.0, "knn": 1.0}, metric="mse")
    run_jobs("train")
    answer = advice(owner, owner.add_profile(9, "regression"))
    assert (answer["metric"], names(answer["algorithms"])) == ("rmse", ["knn", "svm"])
    assert owner.list("models/", metric="rmse")[0]["borrowed_from"] == "mse"
    assert any("borrow" in note for note in answer["notes"])


def test_a_common_metric_used_in_private_gets_advice_but_no_model(owner, teammate):
    for seed in range(3):
        owner.submit(owner.add_profile(seed, "regression"), {"svm": 4.0, "knn": 1.0}, metric="rmse")
    Metric.objects.filter(name__in=["mse", "mae", "r2"]).delete()  # which would be trained too
    private = owner.add_profile(9, "regression", visibility="private")
    owner.submit(private, {"svm": 0.1, "knn": 0.4}, metric="mape")
    run_jobs("train")
    assert [model["metric"] for model in teammate.list("models/")] == ["rmse"]
    answer = advice(owner, private, metric="mape")
    assert [pick["measured"] for pick in answer["algorithms"]] == [0.1, 0.4]
    assert any("borrows from rmse" in note for note in answer["notes"])
