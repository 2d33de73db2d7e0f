"""What `auto` learns by holding groups of its own evidence out: its weights, and its regret."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np

from ranking.rankers.auto.blend import AVERAGE, PARTS, RankerBlend, Weights
from ranking.rankers.auto.large import largeness, moved
from ranking.rankers.auto.targets import RegretTargets
from ranking.rankers.evidence import Evidence
from ranking.rankers.holdout import group_folds, regrets_in_order
from ranking.rankers.meta_features import RuleKind

_GROUPS_TO_LEARN, _GROUPS_TO_BLEND = 4, 30
_FOLDS = 3
_STEPS = 5
_SHARES = np.linspace(0, 1, _STEPS + 1)
_PLACE_WEIGHTS = np.array([0.5, 0.25, 0.15, 0.1])  # steadier to judge by than the first pick alone


@dataclass(frozen=True)
class Tuning:
    weights: Weights
    regret: float | None = None  # of the first pick: expected regrets are calibrated to it
    large_share: float = 0.0  # how far a large table moves towards the mean of large tables


def tune(evidence: Evidence, parts: Collection[str] = PARTS, rules: RuleKind = "hmr") -> Tuning:
    """The mean of all mixtures of the parts, each counting by how well it did.

    Taking only the best mixture would fit the noise of a few tables. If none beats the average
    ranking, that is served.
    """
    alike = not np.ptp(np.nan_to_num(evidence.features.base), axis=0).any()
    if alike or evidence.group_count < _GROUPS_TO_LEARN:
        return Tuning(AVERAGE)
    names = list(parts) if evidence.group_count >= _GROUPS_TO_BLEND else ["process"]
    opinions = np.empty((len(names), *evidence.scores.shape))
    usual, when_large = np.empty((2, *evidence.scores.shape))
    for held in group_folds(evidence, _FOLDS, seed=1):
        blend = RankerBlend.fit(evidence[~held], dict.fromkeys(names, 1 / len(names)), rules)
        opinions[:, held] = blend.opinions(evidence.features[held])
        usual[held], when_large[held] = RegretTargets.of(evidence[~held]).usual, blend.when_large

    steps = product(range(_STEPS + 1), repeat=len(names))
    mixtures = np.array([step for step in steps if sum(step) == _STEPS]) / _STEPS
    losses = np.array([_losses(np.tensordot(mix, opinions, 1), evidence) for mix in mixtures])
    if losses.mean(axis=1).min() >= _losses(usual, evidence).mean():
        return Tuning(AVERAGE)
    weights = _belief(losses) @ mixtures
    opinion = np.tensordot(weights, opinions, 1)
    share = _large_share(opinion, when_large, evidence)
    firsts = regrets_in_order(-moved(opinion, when_large, evidence.features, share), evidence)[:, 0]
    regret = float(np.average(firsts, weights=evidence.weights))
    return Tuning(dict(zip(names, weights.tolist(), strict=True)), regret, share)


def _large_share(opinion: np.ndarray, when_large: np.ndarray, evidence: Evidence) -> float:
    rows = largeness(evidence.features) > 0.5
    large = evidence[rows]
    if large.group_count < _GROUPS_TO_LEARN:
        return 0.0
    tried = (moved(opinion[rows], when_large[rows], large.features, share) for share in _SHARES)
    return float(_belief(np.array([_losses(roots, large) for roots in tried])) @ _SHARES)


def _belief(losses: np.ndarray) -> np.ndarray:
    """A weight for each choice, from (choices, groups). It falls by e with each standard error."""
    means = losses.mean(axis=1)
    noise = np.sqrt(losses.var(axis=0).mean() / losses.shape[1]) + 1e-12
    belief = np.exp((means.min() - means) / noise)
    return belief / belief.sum()


def _losses(roots: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The regret of the first few picks, for each group."""
    top = regrets_in_order(-roots, evidence)[:, : len(_PLACE_WEIGHTS)]
    by_row = np.nan_to_num(top) @ _PLACE_WEIGHTS[: top.shape[1]]
    return np.bincount(evidence.groups, evidence.weights * by_row)[np.unique(evidence.groups)]
