"""What each set of features adds: `auto`'s predictor, held to one choice of them."""

from collections.abc import Iterator
from functools import partial

from benchmarks.quality.sources import (
    PACK_METRICS,
    Sources,
    header,
    held_out,
    line,
    pack_evidence,
    real_rows,
)
from ranking.rankers.auto import AutoRanker

CHOICES = (
    (),
    ("embedding",),
    ("statistics",),
    ("probes",),
    ("probes", "statistics"),
    ("probes", "statistics", "embedding"),
    ("probes", "statistics", "embedding", "rules"),
)


def measure(sources: Sources) -> Iterator[str]:
    cases = [(evidence, real_rows(evidence)) for evidence in map(pack_evidence, PACK_METRICS)]
    yield header("Features", *(f"Pack, {name}" for name in PACK_METRICS), "delgado2014, families")
    for uses in CHOICES:
        fit = partial(AutoRanker.fit, uses=uses)
        found = [held_out(fit, *case) for case in cases] + [
            held_out(fit, sources.delgado.by_family())
        ]
        yield line(
            [", ".join(uses) or "none", *(f"{m.regret_at_1:.2f} / {m.spearman:.2f}" for m in found)]
        )
