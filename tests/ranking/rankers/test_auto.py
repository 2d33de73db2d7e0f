from dataclasses import replace

import numpy as np
import pytest

from ranking.rankers.auto import AutoRanker
from ranking.rankers.auto.blend import AVERAGE, PARTS
from ranking.rankers.auto.scenarios import RegretScenarios
from ranking.rankers.auto.tuning import Tuning, tune
from ranking.rankers.evidence import gather
from ranking.rankers.features import features_of
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.results.result import Result
from tests.ranking.worlds import (
    ACCURACY,
    FAMILIES,
    from_scores,
    profile,
    two_kinds,
    two_kinds_as_results,
)

EVEN = Tuning(dict.fromkeys(PARTS, 1 / len(PARTS)))


def orders(knowledge, *profiles):
    evidence = gather(knowledge, ACCURACY)
    scores = AutoRanker.fit(evidence, EVEN).scores(features_of(profiles, ACCURACY))
    return [[evidence.candidates[column] for column in np.argsort(-row)] for row in scores]


def with_tables(profiles, scores, group=None):
    datasets, results = two_kinds_as_results(60)
    for number, each in enumerate(profiles):
        key = f"ours-{number}"
        datasets.append(KnownDataset(key, key, group or key, each))
        results += [Result(key, name, "accuracy", value) for name, value in scores.items()]
    return Knowledge.of(datasets, results, dict.fromkeys(scores, "other") | FAMILIES)


def test_the_average_ranking_is_served_when_profiles_tell_nothing():
    evidence = gather(from_scores([{"a": 0.9, "b": 0.8, "c": 0.7}] * 20), ACCURACY)

    assert tune(evidence).weights == AVERAGE
    assert tune(gather(two_kinds(20), ACCURACY)).weights == {"process": 1}


def test_a_part_that_cannot_see_what_matters_gets_less_weight():
    evidence = gather(two_kinds(40), ACCURACY)
    # Only the embedding is left to tell the kinds apart, and the trees do not see it.
    weights = tune(replace(evidence, features=evidence.features.without("probes"))).weights

    assert sum(weights.values()) == pytest.approx(1)
    assert min(weights, key=weights.get) == "trees"


def test_the_expected_regret_is_what_unseen_tables_turn_out_to_have():
    random = np.random.default_rng(0)
    true = np.linspace(0.8, 0.76, 8) + random.normal(0, 0.03, (400, 8))
    evidence = gather(
        from_scores([dict(zip("abcdefgh", row, strict=True)) for row in true]), ACCURACY
    )
    known, unseen = evidence[np.arange(60)], evidence[np.arange(60, 400)]

    outlooks = AutoRanker.fit(known).outlooks(unseen.features)

    firsts = [
        (o.expected_regrets[c], regrets[c])
        for o, regrets in zip(outlooks, unseen.regrets, strict=True)
        for c in [o.roots.argmin()]
    ]
    expected, actual = np.mean(firsts, axis=0)
    assert expected == pytest.approx(actual, rel=0.25)


def snapshot(month):
    return profile("flat", 7, rows=500 + month)


def test_a_newcomer_is_advised_only_near_the_related_tables_where_it_won():
    scores = {"newcomer": 0.95, "logistic-ridge": 0.9, "xgboost-deep": 0.76}
    knowledge = with_tables(map(snapshot, range(10)), scores, "ours")

    near, far = orders(knowledge, snapshot(11), profile("bumpy"))

    assert near[0] == "newcomer"
    assert far[0] == "xgboost-deep" and "newcomer" not in far[:3]


def test_what_won_on_ten_snapshots_leads_on_the_next_though_it_loses_everywhere_else():
    scores = dict.fromkeys(FAMILIES, 0.8) | {"knn-close": 0.9}
    knowledge = with_tables(map(snapshot, range(10)), scores, "ours")

    near, far = orders(knowledge, snapshot(11), profile("bumpy"))

    assert (near[0], far[-1]) == ("knn-close", "knn-close")


def test_size_is_learned_from_large_tables_on_which_few_algorithms_ran():
    large = [profile("flat", seed, rows=20_000 + 5000 * seed) for seed in range(14)]
    knowledge = with_tables(large, {"xgboost-deep": 0.93, "logistic-ridge": 0.88})

    small, big = orders(knowledge, profile("flat", 50), profile("flat", 50, rows=70_000))

    assert (small[0], big[0]) == ("logistic-ridge", "xgboost-deep")
    assert big[-1] == "knn-close"  # not run there, but no worse or better for that


def test_only_a_large_table_moves_towards_what_wins_on_large_tables():
    large = [profile(kind, seed, rows=30_000) for seed, kind in enumerate(["flat", "bumpy"] * 3)]
    scores = dict.fromkeys(FAMILIES, 0.88) | {"knn-close": 0.9}
    evidence = gather(with_tables(large, scores), ACCURACY)
    asked = features_of([profile("flat", 50), profile("flat", 50, rows=70_000)], ACCURACY)
    blend = AutoRanker.fit(evidence, EVEN).blend

    (small, big), (small_moved, big_moved) = blend.roots(asked, 0), blend.roots(asked, 1)

    winner = evidence.candidates.index("knn-close")
    assert small_moved == pytest.approx(small)
    assert big_moved.argmin() == winner and big_moved[winner] < big[winner]
    assert tune(gather(two_kinds(20), ACCURACY)).large_share == 0


def outlook(**scenarios):
    everyone = np.ones(len(scenarios), bool)
    regrets = np.array(list(scenarios.values()), float).T
    return RegretScenarios(tuple(scenarios), regrets, everyone, everyone, ~everyone)


def in_order(outlook, families=()):
    return [outlook.names[c] for c in outlook.order(np.ones(len(outlook.names), bool), families)]


def test_every_place_goes_to_what_helps_where_those_above_it_fail():
    # Each specialist wins one scenario. Its copy is better on average than the next specialist.
    losses = {f"{n}": 0.1 * (1 + n / 50) * (np.arange(6) != n) for n in range(6)}
    copies = {f"copy of {name}": regrets + 0.001 for name, regrets in losses.items()}

    assert in_order(outlook(**losses, **copies))[:6] == list(losses)


def test_the_top_three_are_not_all_of_one_family():
    plain = outlook(a=[0, 0.1, 0.1], b=[0.1, 0, 0.11], c=[0.11, 0.11, 0], d=[0.4, 0.4, 0.4])

    assert in_order(plain, ["boosting", "boosting", "boosting", "svm"]) == ["a", "b", "d", "c"]


def test_a_measured_score_also_moves_the_algorithms_that_behave_like_it():
    prior = outlook(tree=[0, 0.1], forest=[0.01, 0.09], line=[0.1, 0], spline=[0.12, 0.01])

    trees_won = prior.given([{"tree": 0, "line": 0.1}])
    lines_won = prior.given([{"line": 0, "tree": 0.1}])

    assert trees_won.expected_regrets == pytest.approx([0, 0.01, 0.1, 0.12], abs=1e-3)
    assert (in_order(trees_won)[1], in_order(lines_won)[1]) == ("forest", "spline")


def test_protocols_that_disagree_are_averaged():
    prior = outlook(a=[0, 0.1], b=[0.1, 0])

    informed = prior.given([{"a": 0, "b": 0.06}, {"a": 0, "b": 0.06}, {"b": 0, "a": 0.03}])

    assert informed.expected_regrets == pytest.approx([0, 0.03], abs=1e-6)
