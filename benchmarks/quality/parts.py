"""What each part adds to `auto`: it is taken out, and the rest keep their learned weights."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from benchmarks.quality.sources import (
    FOLDS,
    PACK_METRICS,
    Sources,
    header,
    line,
    pack_evidence,
    real_rows,
)
from ranking.rankers.auto import AutoRanker
from ranking.rankers.auto.blend import PARTS, RankerBlend
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.holdout import group_folds, regrets_in_order
from ranking.rankers.validation.measures import group_means

WHOLE = "Nothing: regret at 1, %"
RANKERS = {
    "The boosted trees": ("trees",),
    "`art+hmr` and `knn+hmr`": ("art+hmr", "knn+hmr"),
    "All but the process": ("trees", "art+hmr", "knn+hmr"),
}
FEATURES = {  # what is hidden, and the kind of rules
    "The meta-rules": ((), None),
    "The embedding and the meta-rules": (("embedding",), None),
    "The probes": (("probes",), "hmr"),
}


def measure(sources: Sources) -> Iterator[str]:
    cases = [(evidence, real_rows(evidence)) for evidence in map(pack_evidence, PACK_METRICS)]
    delgado = sources.delgado.by_family()
    columns = [_column(*case) for case in (*cases, (delgado, np.ones(len(delgado), bool)))]
    yield header("Taken out", *(f"Pack, {name}" for name in PACK_METRICS), "delgado2014")
    for title in columns[0]:
        yield line([title, *(column[title] for column in columns)])


def _column(evidence: Evidence, scored: np.ndarray) -> dict[str, str]:
    roots: dict[str, np.ndarray] = defaultdict(lambda: np.empty(evidence.scores.shape))
    weights = []
    for held in group_folds(evidence, FOLDS):
        auto = AutoRanker.fit(evidence[~held])
        weights.append([auto.blend.weights.get(part, 0) for part in PARTS])
        for title, predicted in _variants(auto, evidence[~held], evidence.features[held]).items():
            roots[title][held] = predicted
    regrets = {
        title: 100 * group_means(regrets_in_order(-own, evidence)[scored, 0], evidence[scored])
        for title, own in roots.items()
    }
    whole = regrets.pop(WHOLE)
    changes = {title: own - whole for title, own in regrets.items()}
    return {
        WHOLE: f"{whole.mean():.2f}",
        **{t: f"{c.mean():+.2f} ± {2 * c.std() / np.sqrt(len(c)):.2f}" for t, c in changes.items()},
        f"Weights: {', '.join(PARTS)}": ", ".join(f"{w:.0%}" for w in np.mean(weights, axis=0)),
    }


def _variants(auto: AutoRanker, training: Evidence, asked: Features) -> Mapping[str, np.ndarray]:
    plain = replace(auto.tuning, regret=None)
    small = AutoRanker.around(auto.blend, training, replace(plain, large_share=0))
    found = {WHOLE: auto.roots(asked), "The mean of large tables": small.roots(asked)}
    for title, parts in RANKERS.items():
        kept = {name: weight for name, weight in auto.blend.weights.items() if name not in parts}
        blend = replace(auto.blend, weights={n: w / sum(kept.values()) for n, w in kept.items()})
        found[title] = AutoRanker.around(blend, training, plain).roots(asked)
    for title, (hidden, rules) in FEATURES.items():
        shown = replace(training, features=training.features.without(*hidden))
        blend = RankerBlend.fit(shown, auto.blend.weights, "hmr" if rules else None)
        found[title] = AutoRanker.around(blend, shown, plain).roots(asked.without(*hidden))
    return found
