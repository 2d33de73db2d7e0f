"""What is derived as results come and go equals what all the evaluations give at once."""

import random
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations import derived
from autogrd_kb.evaluations.boards import leaderboards
from autogrd_kb.evaluations.models import Evaluation, Metric, StoredStanding
from autogrd_kb.evaluations.retraction import restore, retract
from autogrd_kb.evaluations.store import store
from ranking.results import standings
from ranking.results.result import Result, Status
from tests.server.cast import expect, result


def stored(dataset):
    boards = leaderboards(Dataset.objects.get(pk=dataset))
    return {(board.metric.name, board.protocol): board.standings for board in boards}


def recomputed():
    """By the science's own function, from every live evaluation."""
    results = [
        Result(
            *(run.dataset_id, run.algorithm.name, run.metric.name, run.value, Status(run.status)),
            *(run.protocol_label, run.params),
            folds=tuple(run.folds),
            id=run.pk,
        )
        for run in Evaluation.objects.live().select_related().order_by("pk")
    ]
    return {
        (metric.name, protocol): board
        for metric in Metric.objects.filter(name__in={each.metric for each in results})
        for protocol, board in standings.leaderboard(results, metric.definition).items()
    }


def flags():
    return dict(Evaluation.objects.values_list("pk", "flag"))


def any_result(luck, dataset):
    metric, failed = luck.choice(["accuracy", "log_loss"]), luck.random() < 0.1
    value = luck.choice([luck.uniform(0.5, 0.8)] * 8 + [luck.uniform(0.97, 1), luck.random() / 50])
    return Result(
        *(dataset, luck.choice(["svm", "svm", "svm", "knn"]), metric),
        *((None, Status.FAILED) if failed else (value, Status.OK)),
        protocol=luck.choice(["cv", "cv", "cv", ""]),
        params=luck.choice(["", *(f'{{"k":{k}}}' for k in range(20))]),
        folds=() if failed or luck.random() < 0.5 else (value * 0.99, value),
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_standings_and_flags_equal_a_full_recomputation(seed, owner, dataset, monkeypatch):
    for module in (standings, derived):  # so that a few trials are a long sweep
        monkeypatch.setattr(module, "LEADING", 3)
    luck, user = random.Random(seed), owner.user
    for _ in range(25):
        ids = list(Evaluation.objects.values_list("pk", flat=True))
        some = Evaluation.objects.filter(pk__in=luck.sample(ids, luck.randint(0, len(ids)) // 2))
        uncorrected = some.live().filter(corrections=None).first()
        match luck.choice(["add", "add", "add", "retract", "restore", "correct"]):
            case "retract":
                retract(user, some, "a test")
            case "restore":
                restore(user, some)
            case "correct" if uncorrected:
                store(user, [replace(any_result(luck, dataset), supersedes=uncorrected.pk)])
            case _:
                store(user, [any_result(luck, dataset) for _ in range(luck.choice([1, 20]))])
        assert stored(dataset) == recomputed()

    kept = flags()
    assert StoredStanding.objects.filter(trials__gt=3).exists()
    assert any(kept.values())
    Evaluation.objects.update(flag="")
    derived.rebuild()
    assert (stored(dataset), flags()) == (recomputed(), kept)


def test_a_sweep_that_is_retracted_whole_leaves_its_failure(owner, dataset):
    batch = [result(dataset, "svm", 0.5 + k / 1000, params={"k": k}) for k in range(120)]
    ids = expect(owner.post("evaluations/", batch), 201)["ids"]
    owner.submit(dataset, {"svm": None}, status="timeout", params={"k": -1})
    expect(owner.post("evaluations/retract/", {"ids": ids, "reason": "a leak"}), 200)
    ((standing,),) = stored(dataset).values()
    assert (standing.status, standing.trials) == ("timeout", 1)


def test_one_more_trial_reads_only_the_leading_ones(owner, dataset, monkeypatch):
    sweep = [result(dataset, "svm", 0.5 + k / 9000, params={"k": k}) for k in range(2000)]
    expect(owner.post("evaluations/", sweep), 201)
    read, as_result = [], derived.as_result
    monkeypatch.setattr(derived, "as_result", lambda run: read.append(run) or as_result(run))
    owner.submit(dataset, {"svm": 0.9}, params={"k": -1})
    assert len(read) < 2 * standings.LEADING
    with CaptureQueriesContext(connection) as queries:
        (board,) = owner.list(f"datasets/{dataset}/leaderboard/")
    assert (board["standings"][0]["value"], board["standings"][0]["trials"]) == (0.9, 2001)
    assert not any('FROM "evaluations_evaluation"' in query["sql"] for query in queries)


def test_two_spellings_are_one_protocol(owner, teammate, dataset):
    owner.submit(dataset, {"svm": 0.8}, protocol="5-Fold")
    teammate.submit(dataset, {"knn": 0.7}, protocol="5-fold")
    (board,) = owner.list(f"datasets/{dataset}/leaderboard/")
    assert (board["protocol"], len(board["standings"])) == ("5-Fold", 2)
    assert len(owner.list("evaluations/", protocol="5 FOLD")) == 2


def test_the_luck_of_many_trials_does_not_decide_a_ranking(owner, dataset):
    luck = random.Random(0)
    sweep = [result(dataset, "svm", luck.gauss(0.8, 0.005), params={"k": k}) for k in range(500)]
    expect(owner.post("evaluations/", [*sweep, result(dataset, "knn", 0.808)]), 201)
    first, second = owner.list(f"datasets/{dataset}/leaderboard/")[0]["standings"]
    assert (first["algorithm"], second["trials"]) == ("knn", 500)
    assert second["value"] > first["value"]
