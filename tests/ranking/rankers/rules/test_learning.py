import numpy as np
import pytest

from ranking.rankers.rules.held_out import held_out_precision
from ranking.rankers.rules.learning import learn_meta_rules
from ranking.rankers.rules.meta_rules import Condition, Contrast, LearnedRule, MetaRules
from ranking.rankers.rules.wording import describe

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def planted(datasets=150, seed=0):
    """Algorithms 0 to 2 beat 3 to 5 exactly where feature 4 is above 6."""
    random = np.random.default_rng(seed)
    features = random.integers(0, 10, (datasets, 12)).astype(float)
    losses = random.random((datasets, 6))
    losses[:, :3] += np.where(features[:, [4]] > 6, -1, 1)
    return features, losses.argsort(axis=1).argsort(axis=1) + 1.0


@pytest.mark.parametrize("clustering", ["complete", "bisecting"])
def test_the_hierarchy_recovers_a_planted_rule(clustering):
    features, ranks = planted()
    learned = learn_meta_rules(features, ranks, "hmr", clustering)
    wins = features[:, 4] > 6
    assert (learned.contrasts[0].left, learned.contrasts[0].right) == ((0, 1, 2), (3, 4, 5))
    assert learned.rules[0] == LearnedRule(0, True, (Condition(4, ">", 6.5),), wins.sum(), 1.0)
    assert (learned.transform(features)[:, 0] == wins).all()


def test_pairwise_rules_recover_it_for_each_pair_from_sparse_results():
    features, ranks = planted()
    ranks[np.random.default_rng(1).random(ranks.shape) < 0.3] = np.nan
    learned = learn_meta_rules(features, ranks[:, ::-1], "pmr")
    found = {
        learned.contrasts[rule.contrast].left + learned.contrasts[rule.contrast].right
        for rule in learned.rules
        if rule.conditions == (Condition(4, ">", 6.5),) and not rule.favours_left
    }
    assert found == {(left, right) for left in (0, 1, 2) for right in (3, 4, 5)}


def test_the_number_of_threads_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    features, ranks = random.random((60, 30)), random.random((60, 12))
    learned = []
    for threads in ("1", "3"):
        monkeypatch.setenv("AUTOGRD_THREADS", threads)
        learned.append(learn_meta_rules(features, ranks, "pmr"))
    assert learned[0].rules
    assert learned[0] == learned[1]


@pytest.mark.parametrize("kind", ["hmr", "pmr"])
@pytest.mark.parametrize("shape", [(0, 3, 4), (1, 3, 4), (5, 0, 4), (5, 3, 1), (5, 3, 0)])
def test_too_little_data_gives_no_rules(kind, shape):
    datasets, width, algorithms = shape
    random = np.random.default_rng(0)
    features, ranks = random.random((datasets, width)), random.random((datasets, algorithms))
    learned = learn_meta_rules(features, ranks, kind)
    assert learned.transform(features).shape == (datasets, 0)
    assert held_out_precision(learned, features, ranks, np.arange(datasets)) == []


def test_a_planted_rule_passes_on_held_out_groups():
    features, ranks = planted()
    learned = learn_meta_rules(features, ranks, "hmr")
    verdict = held_out_precision(learned, features, ranks, np.arange(len(ranks)))[0]
    wins = features[:, 4] > 6
    assert (verdict.precision, verdict.support, verdict.passed) == (1, wins.sum(), True)
    assert verdict.base_rate == pytest.approx(wins.mean())


def test_rules_learned_from_noise_look_good_but_rarely_pass():
    random = np.random.default_rng(0)
    features, ranks = random.random((100, 60)), random.random((100, 20))
    learned = learn_meta_rules(features, ranks, "pmr")
    verdicts = held_out_precision(learned, features, ranks, np.arange(100))
    assert np.mean([rule.precision for rule in learned.rules]) > 0.7
    assert np.mean([verdict.passed for verdict in verdicts]) < 0.05


def test_a_rule_that_is_significant_but_barely_right_does_not_pass():
    inside, outside = 0.57, 0.1
    features = np.repeat([[0.0], [1.0]], 2000, axis=0)
    wins = np.arange(4000) % 100 < 100 * np.where(features[:, 0], inside, outside)
    ranks = np.column_stack([~wins, wins]).astype(float)
    rule = LearnedRule(0, True, (Condition(0, ">", 0.5),), 2000, inside)
    stated = MetaRules((Contrast((0,), (1,)),), (rule,))

    [verdict] = held_out_precision(stated, features, ranks, np.arange(4000))

    assert verdict.base_rate == pytest.approx((inside + outside) / 2)
    assert verdict.precision == pytest.approx(inside, abs=0.02)
    assert not verdict.passed


def test_copies_of_a_dataset_are_no_evidence_for_each_other():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(15), 10)
    features, ranks = random.random((15, 30))[groups], random.random((15, 10))[groups]
    learned = learn_meta_rules(features, ranks, "pmr")

    def passing(groups):
        return np.mean([v.passed for v in held_out_precision(learned, features, ranks, groups)])

    assert passing(groups) < 0.1 < 0.7 < passing(np.arange(150))


def test_a_single_group_confirms_no_rule():
    features, ranks = planted()
    learned = learn_meta_rules(features, ranks, "hmr")
    verdict = held_out_precision(learned, features, ranks, ["all"] * len(ranks))[0]
    assert (verdict.precision, verdict.support, verdict.passed) == (None, 0, False)


def test_a_rule_reads_as_a_sentence():
    rule = LearnedRule(0, True, (Condition(1, ">", 12000.0), Condition(0, "<=", 0.25)), 9, 1.0)
    assert describe(rule, ["share missing", "number of rows"]) == (
        "number of rows is above 12,000 and share missing is at most 0.25"
    )
