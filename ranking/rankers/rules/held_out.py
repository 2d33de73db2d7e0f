"""Whether a rule holds on datasets that it was not learned from.

A rule has seen every dataset, so it cannot be tested itself. Its contrast is learned again without
each fold of groups. The rule there that is most like it stands in for it on the fold left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from ranking.rankers.rules.contrasts import winning_sides
from ranking.rankers.rules.learning import learn_each
from ranking.rankers.rules.meta_rules import MetaRules, fire
from ranking.rankers.rules.ripper import Ripper

FOLDS = 5
# Strict, because only contrasts that already gave a rule are tested, which flatters chance.
SIGNIFICANCE = 0.01
# On many datasets, a rule can be significant and yet too weak to be worth reading.
MIN_PRECISION = 0.6
MIN_LIFT = 0.1  # above the base rate


@dataclass(frozen=True)
class RuleValidation:
    """Shares are of datasets on which one side is better, each group weighing the same."""

    precision: float | None  # None if no stand-in ever fired
    support: int  # the held-out datasets on which a stand-in fired
    base_rate: float  # how often the favoured side wins anyway
    passed: bool  # right clearly more often than not, and than the base rate


def held_out_precision(
    meta_rules: MetaRules,
    features: np.ndarray,
    ranks: np.ndarray,
    groups: Sequence[object] | np.ndarray,
    seed: int = 0,
) -> list[RuleValidation]:
    """One verdict for each of `meta_rules.rules`, given the data that they were learned from."""
    if not meta_rules.rules:
        return []
    _, group_of, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    fold_of = np.random.default_rng(seed).permutation(len(sizes))[group_of] % FOLDS
    claims, claim_of = np.unique(
        [(rule.contrast, 1 if rule.favours_left else -1) for rule in meta_rules.rules],
        axis=0,
        return_inverse=True,
    )
    wins = winning_sides([meta_rules.contrasts[c] for c in claims[:, 0]], ranks) * claims[:, 1:]

    originals = meta_rules.transform(features).T
    fired = np.zeros(originals.shape, bool)
    for fold in np.unique(fold_of):
        training = fold_of != fold
        relearned = learn_each(Ripper(features[training]), wins[:, training], seed)
        for claim, rules in enumerate(relearned):
            if rules:
                mine, candidates = claim_of == claim, fire(rules, features).T
                closest = _most_alike(originals[mine][:, training], candidates[:, training])
                fired[mine] |= candidates[closest] & ~training
    return [_verdict(*pair, group_of) for pair in zip(fired, wins[claim_of], strict=True)]


def _most_alike(rules: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """For each rule, the candidate with the highest Jaccard index of the datasets covered."""
    both = (rules[:, None] & candidates).sum(axis=2)
    either = (rules[:, None] | candidates).sum(axis=2)
    return (both / np.maximum(either, 1)).argmax(axis=1)


def _verdict(fired: np.ndarray, wins: np.ndarray, group_of: np.ndarray) -> RuleValidation:
    decided = wins != 0
    base_rate = float(_shares_by_group(wins, group_of, decided).mean())
    shares = _shares_by_group(wins, group_of, decided & fired)
    if not len(shares):
        return RuleValidation(None, 0, base_rate, passed=False)
    precision, right = float(shares.mean()), shares.sum()
    # The binomial tail, in the form that allows a group to be partly right.
    chance = betainc(right, len(shares) - right + 1, base_rate) if right else 1.0
    passed = bool(precision >= max(MIN_PRECISION, base_rate + MIN_LIFT) and chance < SIGNIFICANCE)
    return RuleValidation(precision, int(np.sum(decided & fired)), base_rate, passed)


def _shares_by_group(wins: np.ndarray, group_of: np.ndarray, among: np.ndarray) -> np.ndarray:
    sizes = np.bincount(group_of[among])
    return np.bincount(group_of[among], wins[among] > 0)[sizes > 0] / sizes[sizes > 0]
