"""Advice, datasets, algorithms and models, on the four datasets of `SCORES`."""

import html
import re

import pytest

from autogrd_kb.advice.models import Split, TrainedModel
from autogrd_kb.advice.win_rates import AlgorithmRecord
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm, Source
from autogrd_kb.evaluations.store import store
from autogrd_kb.jobs.queue import cancel, enqueue
from autogrd_kb.portal.charts.cost import cost_plot, frontier
from autogrd_kb.portal.charts.labels import place_labels
from autogrd_kb.portal.charts.tree import tree_of
from autogrd_kb.portal.templatetags.code import python
from ranking.advice.advice import Driver
from ranking.results.result import Result
from ranking.starter.blends import load_blends
from tests.harness.inline import run_jobs
from tests.portal.visitor import column, links_on, text_of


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
        store(owner.user, [Result(dataset, name, "accuracy", value)], source=Source.RUNNER)

    finish("svm", 0.9)
    ids = [Algorithm.objects.known_on(stored).get(name=name).pk for name in ("knn", "lda")]
    job = enqueue("evaluate", dataset=stored, payload={"algorithm_ids": ids})
    finish("knn", 0.7)
    assert "svm 0.9000 knn 0.7000 lda Waiting" in owner.read(f"/datasets/{dataset}/scores/")
    cancel(job)
    assert owner.get(f"/datasets/{dataset}/scores/")["HX-Refresh"] == "true"
    page = owner.read(f"/datasets/{dataset}/advice/")
    assert "svm 0.9000 Best knn 0.7000 lda Not measured" in page


def test_the_advice_gives_only_reasons_that_speak_for_the_pick(owner, taught, dataset, monkeypatch):
    drivers = (
        Driver("size", "Spoke against.", -0.2),
        Driver("record", "Rounds to nothing.", 0.004),
        Driver("probes", "Won the trials.", 0.5),
        Driver("embedding", "Has a like graph.", 0.3),
    )
    monkeypatch.setattr("ranking.advice.advise.drivers", lambda *asked: drivers)
    shown, _, folded = owner.read(f"/datasets/{dataset}/advice/").partition("each reason counts")

    assert "Won the trials." in shown
    assert "Has a like graph." not in shown
    assert "Has a like graph. 30%" in folded
    assert not re.search("Spoke against|Rounds to nothing", shown + folded)


def test_the_top_three_can_be_verified_after_a_fit_has_scored_the_first(owner, taught):
    dataset = owner.api.add_profile()
    Dataset.objects.filter(pk=dataset).update(file="tables/stored")
    scores = {"svm-rbf-soft": 0.95, "knn-close": 0.6}
    results = [Result(dataset, name, "accuracy", value) for name, value in scores.items()]
    store(owner.user, results, source=Source.FIT)
    page = owner.read(f"/datasets/{dataset}/advice/")

    assert "Verifying cross-validates" in page
    assert "Verify the top three" in page


def test_a_chosen_metric_follows_the_links(owner, taught):
    owner.api.submit(taught[0], {"svm": 0.7, "knn": 0.6}, metric="roc_auc")
    tabs = links_on(owner.get(f"/datasets/{taught[0]}/advice/", metric="log_loss"))
    assert "Nothing has been measured here yet in Log loss" in text_of(
        owner.client.get(tabs["Overview"])
    )
    assert tabs["Meta-rules"] == "/rules/?metric=log_loss"
    assert links_on(owner.get("/results/", search="svm", ordering="score"))["svm"].endswith(
        "?metric=roc_auc"
    )


def test_the_rules_of_views_are_shown_unless_they_failed_on_unseen_tables(owner, taught):
    page = text_of(owner.get("/rules/", metric="accuracy"))
    rules = [rule for rule in load_blends().rules if rule.member != "lightgbm-on-log-scale"]
    shown = [f"If {rule.text}, then {rule.member} " in page for rule in rules]
    assert shown == [(rule.held_out_precision or 0) > rule.base_rate for rule in rules]
    assert any(shown)


def test_the_advice_says_when_a_pinned_model_answers(admin, taught, dataset):
    page = f"/datasets/{dataset}/advice/"
    assert "has pinned" not in admin.read(page)
    admin.post(f"/models/{TrainedModel.objects.get(metric__name='accuracy').pk}/pin/")
    assert "An admin has pinned version 1" in admin.read(page)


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


@pytest.mark.slow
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
    field = [AlgorithmRecord(name, "svm", 9, 0, regret, s) for name, (s, regret) in costs.items()]
    assert [each.name for each in frontier(field)] == ["quick", "good"]
    points = {point.label: point for point in cost_plot(field, str).points}
    assert points["beaten"].x == 50  # a second lies midway on the logarithmic axis
    assert points["beaten"].y < points["quick"].y < points["good"].y


@pytest.mark.parametrize("times", [(0.31, 0.33), (0.02, 0.9), (0.00004, 3000)])
def test_the_time_axis_always_has_ticks_in_plain_units(times):
    field = [AlgorithmRecord(f"at {s}", "svm", 9, 0, 0.1, s) for s in times]
    ticks = list(cost_plot(field, str).x.ticks.values())
    assert 4 <= len(ticks) <= 12
    assert all(re.fullmatch(r"[\d,.]+ m?s", tick) for tick in ticks), ticks


def test_a_snippets_definitions_are_folded_and_nothing_is_lost():
    folded = "import re\n\n\nclass A:\n    pass\n\n\ndef f():  # <b>\n    return 'if'\n\n\n"
    parts = python(f"{folded}model = A()\n")
    assert (parts["lines"], parts["shown"]) == (11, "model = A()\n")
    assert html.unescape(re.sub("</?span.*?>", "", parts["folded"])) == folded
    assert python("model = A()\n")["lines"] == 0


def test_a_label_turns_away_from_a_neighbour_and_from_the_edge():
    sides = place_labels([(50, 50, "crowded"), (54, 50, "free"), (99, 20, "at the edge")])
    assert [side.anchor for side in sides] == ["end", "start", "end"]
