"""Advice, datasets, algorithms and models, on the four datasets of `SCORES`."""

import pytest

from autogrd_kb.advice.models import Split, TrainedModel
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm, Source
from autogrd_kb.evaluations.submission import Submission
from autogrd_kb.evaluations.submitting import submit
from autogrd_kb.jobs.queue import cancel, enqueue
from autogrd_kb.portal.arena import Contender
from autogrd_kb.portal.charts.cost import cost_plot, frontier
from autogrd_kb.portal.charts.labels import place_labels
from autogrd_kb.portal.charts.tree import tree_of
from tests.harness.inline import run_jobs
from tests.portal.visitor import text_of


def column(rows, name, kind=str):
    return [kind(row[name]) for row in rows]


def test_the_advice_is_the_apis_and_follows_the_filters(viewer, taught, dataset):
    page = f"/datasets/{dataset}/advice/"
    by_api = viewer.api.read(f"datasets/{dataset}/recommendation/")["algorithms"]
    assert column(viewer.download(page), "name") == column(by_api, "name")
    assert f"Start with {by_api[0]['name']}" in viewer.read(page)
    assert "Start with knn" in viewer.read(page, family="nearest-neighbors")
    assert "No known algorithm meets these filters" in viewer.read(page, within="0.1")


def test_new_scores_are_shown_against_the_best_of_earlier_runs(owner, dataset):
    stored = Dataset.objects.get(pk=dataset)

    def finish(name, value):
        submit(owner.user, [Submission(dataset, name, "accuracy", value)], source=Source.RUNNER)

    finish("svm", 0.9)
    job = enqueue("evaluate", dataset=stored, payload={"algorithms": ["knn", "lda"]})
    finish("knn", 0.7)
    assert "svm 0.9000 knn 0.7000 lda Waiting" in owner.read(f"/datasets/{dataset}/scores/")
    cancel(job)
    assert owner.get(f"/datasets/{dataset}/scores/")["HX-Refresh"] == "true"
    page = owner.read(f"/datasets/{dataset}/advice/")
    assert "svm 0.9000 Best knn 0.7000 lda Not measured" in page


def test_with_no_evidence_the_advice_says_what_would_help(owner, dataset):
    assert "There is nothing to rank by yet" in owner.read(f"/datasets/{dataset}/advice/")


def test_standings_duels_and_wins_are_those_worked_out_by_hand(viewer, taught):
    standings = viewer.download("/algorithms/")
    assert column(standings, "algorithm") == ["random-forest", "svm", "knn"]
    assert column(standings, "win_share", float) == [0.75, 0.25, 0]
    assert column(standings, "regret", float) == pytest.approx([0.2 / 4, 0.3 / 4, 0.5])

    duels = viewer.download("/algorithms/", "head-to-head")
    rates = {(row["algorithm"], row["rival"]): float(row["win_rate"]) for row in duels}
    assert (rates["random-forest", "svm"], rates["svm", "random-forest"]) == (0.75, 0.25)
    assert rates["knn", "svm"] == 0

    svm = Algorithm.objects.get(name="svm", task="classification")
    [win] = viewer.download(f"/algorithms/{svm.pk}/", "wins")
    assert (win["dataset"], win["runner_up"]) == ("table-103", "random-forest")
    assert float(win["margin"]) == pytest.approx(0.2)

    winners = column(viewer.download("/datasets/map/"), "family")
    assert winners == ["random-forest"] * 3 + ["svm"]


def test_the_map_puts_a_twin_on_its_twin(owner):
    for seed, name in enumerate("abc"):
        owner.api.add_profile(seed, name=name)
    owner.api.add_profile(0, name="twin of a")
    places = {row["name"]: (row["x"], row["y"]) for row in owner.download("/datasets/map/")}
    assert places["a"] == places["twin of a"]
    assert len(set(places.values())) == 3


def test_datasets_are_searched_filtered_and_paged(owner, teammate):
    for seed in range(27):
        owner.api.add_profile(seed)
    teammate.api.add_profile(99, "regression", name="Prices")
    assert "26–28 of 28" in owner.read("/datasets/", page=2)
    assert len(owner.download("/datasets/", page=2)) == 28
    for filters in ({"q": "PRIC"}, {"q": "tom"}, {"task": "regression"}):
        assert column(owner.download("/datasets/", **filters), "name") == ["Prices"]
    assert column(teammate.download("/datasets/", whose="mine"), "name") == ["Prices"]
    assert "No dataset matches" in owner.read("/datasets/", q="nothing")


def test_a_dataset_has_a_leaderboard_for_each_metric_and_protocol(owner, dataset):
    owner.api.submit(dataset, {"svm": 0.8, "knn": 0.6}, protocol="holdout")
    owner.api.submit(dataset, {"svm": 0.7, "knn": 0.7, "lda": 0.35}, protocol="5-fold")
    owner.api.submit(dataset, {"svm": 0.5, "knn": 0.25}, protocol="5-fold", metric="log_loss")
    page = f"/datasets/{dataset}/"
    assert "1 knn 0.7000 0.0% 1 svm 0.7000 0.0% 3 lda 0.3500 50.0%" in owner.read(page)
    assert "1 svm 0.8000 0.0% 2 knn 0.6000 25.0%" in owner.read(page, protocol="holdout")
    assert "1 knn 0.2500 0.0% 2 svm 0.5000 50.0%" in owner.read(page, metric="log_loss")
    assert len(owner.download(page, "leaderboards")) == 7


def test_only_its_owner_changes_or_deletes_a_dataset(owner, teammate, dataset):
    for page in ("edit", "delete", "correct"):
        assert teammate.get(f"/datasets/{dataset}/{page}/").status_code == 403
        assert teammate.post(f"/datasets/{dataset}/{page}/", confirm="").status_code == 403
    refused = owner.post(f"/datasets/{dataset}/edit/", name="", visibility="team")
    assert "Give the dataset a name" in text_of(refused)
    assert "Deleted table-0" in text_of(owner.post(f"/datasets/{dataset}/delete/"))
    assert not Dataset.objects.exists()


def test_an_admin_rolls_a_model_back_and_forward(admin, owner, taught):
    versions = TrainedModel.objects.filter(metric__name="accuracy")
    first = versions.get()
    owner.api.submit(taught[0], {"lda": 0.5})
    run_jobs("train")
    assert "Roll back" in admin.read("/models/")
    assert "Roll back" not in owner.read("/models/")
    assert owner.post(f"/models/{first.pk}/pin/").status_code == 403

    admin.post(f"/models/{first.pk}/pin/")
    assert "Version 1 is pinned" in owner.read("/models/")
    admin.post(f"/models/{first.pk}/unpin/")
    assert versions.get(served=True).version == 2


def test_the_tree_keeps_each_splits_sides_together():
    splits = [
        Split(position=0, left=["a", "c"], right=["b"]),
        Split(position=1, left=["c"], right=["a"]),
    ]
    tree = tree_of(splits, chosen=splits[1])
    assert [(leaf.name, leaf.side) for leaf in tree.leaves] == [
        ("c", "left"),
        ("a", "right"),
        ("b", ""),
    ]
    assert [(fork.x, fork.y) for fork in tree.forks] == [(50, 24), (0, 42)]


def test_the_frontier_holds_what_nothing_quicker_beats():
    costs = {"quick": (0.1, 0.3), "beaten": (1, 0.4), "good": (10, 0.1), "untimed": (None, 0)}
    field = [Contender(name, "svm", 9, 0, regret, s) for name, (s, regret) in costs.items()]
    assert [each.name for each in frontier(field)] == ["quick", "good"]
    points = {point.label: point for point in cost_plot(field, str).points}
    assert points["beaten"].x == 50  # a second lies midway on the logarithmic axis
    assert points["beaten"].y < points["quick"].y < points["good"].y


def test_a_label_turns_away_from_a_neighbour_and_from_the_edge():
    sides = place_labels([(50, 50, "crowded"), (54, 50, "free"), (99, 20, "at the edge")])
    assert [side.anchor for side in sides] == ["end", "start", "end"]
