"""Learning meta-rules: one RIPPER model for each contrast."""

from typing import Literal

import numpy as np

from ranking.profiles.compiled import map_over_spans
from ranking.rankers.rules.contrasts import (
    bisecting_k_means,
    complete_linkage,
    pairwise,
    winning_sides,
)
from ranking.rankers.rules.meta_rules import Condition, LearnedRule, MetaRules, fire
from ranking.rankers.rules.ripper import Ripper

CLUSTERINGS = {"complete": complete_linkage, "bisecting": bisecting_k_means}
_CONTRASTS_PER_CALL = 16


def learn_meta_rules(
    features: np.ndarray,
    ranks: np.ndarray,
    kind: Literal["hmr", "pmr"],
    clustering: Literal["complete", "bisecting"] = "complete",
    seed: int = 0,
) -> MetaRules:
    """Hierarchical or pairwise meta-rules. They encode the ranks: learn them inside each fold.

    As RIPPER does, a contrast's rules describe the side that wins less often.
    """
    if kind not in {"hmr", "pmr"} or clustering not in CLUSTERINGS:
        raise ValueError(f"No meta-rules of kind {kind!r} with clustering {clustering!r}.")
    if len(features) != len(ranks):
        raise ValueError(f"{len(features)} rows of features, but {len(ranks)} of ranks.")
    if not len(ranks):
        return MetaRules((), ())
    contrasts = pairwise(ranks.shape[1]) if kind == "pmr" else CLUSTERINGS[clustering](ranks)
    sides = winning_sides(contrasts, ranks)
    left_is_rarer = sides.sum(axis=1) <= 0
    wins = np.where(left_is_rarer[:, None], sides, -sides)

    found = learn_each(Ripper(features), wins, seed)
    owners = [contrast for contrast, rules in enumerate(found) for _ in rules]
    bodies = [rule for rules in found for rule in rules]
    outcomes = fire(bodies, features).T * wins[owners]
    supports, hits = (outcomes != 0).sum(axis=1).tolist(), (outcomes > 0).sum(axis=1).tolist()
    rules = (
        LearnedRule(contrast, bool(left_is_rarer[contrast]), body, support, right / support)
        for contrast, body, support, right in zip(owners, bodies, supports, hits, strict=True)
    )
    return MetaRules(tuple(contrasts), tuple(rules))


def learn_each(ripper: Ripper, wins: np.ndarray, seed: int) -> list[list[tuple[Condition, ...]]]:
    """For each row of `wins`, rules that tell its 1s from its −1s. The 0s are skipped."""

    def learn(start: int, stop: int) -> list[list[tuple[Condition, ...]]]:
        return [ripper.learn(labels > 0, labels != 0, seed) for labels in wins[start:stop]]

    parts = map_over_spans(learn, len(wins), _CONTRASTS_PER_CALL)
    return [rules for part in parts for rules in part]


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, ahead of the first training."""
    learn_meta_rules(np.eye(2), np.eye(2), "pmr")
