"""`auto` beside the baselines on the starter pack's real tables."""

from collections.abc import Iterator

from benchmarks.quality.sources import (
    PACK_METRICS,
    Sources,
    header,
    held_out,
    line,
    pack_evidence,
    real_rows,
    with_interval,
)
from ranking.rankers.registry import RANKERS

METHODS = ("auto", "best-probe", "art+hmr", "knn+hmr", "autogrd", "average", "random-forest")


def measure(sources: Sources) -> Iterator[str]:
    yield header(
        "Metric (tables)",
        "Method",
        "Regret at 1, %",
        "Share of `average`'s",
        "Regret at 3, %",
        "Spearman",
    )
    for metric in PACK_METRICS:
        evidence = pack_evidence(metric)
        found = {name: held_out(RANKERS[name], evidence, real_rows(evidence)) for name in METHODS}
        for name, own in found.items():
            yield line(
                [
                    f"{metric} ({own.datasets})" if name == METHODS[0] else "",
                    f"`{name}`",
                    with_interval(own, "regret_at_1"),
                    f"{own.regret_at_1 / found['average'].regret_at_1:.2f}",
                    f"{own.regret_at_3:.2f}",
                    f"{own.spearman:.2f}",
                ]
            )
