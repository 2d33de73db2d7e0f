"""How well the reported score holds on unseen rows: shuffled, dated, repeated and rare-class."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.fitting.fits import measure
from benchmarks.fitting.targets import Cases
from benchmarks.quality.holdout import Case, mean_ratio
from benchmarks.quality.sources import header, line
from ranking.vocabulary.tasks import Task

_REPEATED_TABLES = 8
_RARE = 0.1  # of the rows


def how_it_holds(drawn: Cases) -> Iterator[str]:
    few = drawn["small"][:_REPEATED_TABLES]
    rare = filter(_has_a_rare_class, drawn["working"])
    kinds = {
        **{
            f"{kind}, shuffled": [measure(c, "advised") for c in drawn[kind]]
            for kind in ("working", "small")
        },
        "in date order": [measure(case, "stacked") for case in drawn["dated"]],
        "small, each row twice": [measure(_repeated(c, "twice"), "advised") for c in few],
        "small, three rows for each customer": [
            measure(_repeated(c, "ids"), "advised") for c in few
        ],
        "with a rare class, by default": [measure(c, "default", metric=None) for c in rare],
    }
    yield header(
        "Tables",
        "Promised against seen",
        "Median gap",
        "Within the interval",
        "Its median half-width",
    )
    for title, fits in kinds.items():
        gap = np.median([abs(fit.reported / fit.loss - 1) for fit in fits])
        inside = sum(fit.low <= fit.loss <= fit.high for fit in fits)
        width = np.median([(fit.high - fit.low) / 2 / fit.reported for fit in fits])
        bias = mean_ratio([fit.reported for fit in fits], [fit.loss for fit in fits])
        cells = [bias, f"{gap:.1%}", f"{inside} of {len(fits)}", f"{width:.0%}"]
        yield line([f"{len(fits)} {title}", *cells])


def _has_a_rare_class(case: Case) -> bool:
    shares = case.frame("train")["target"].value_counts(normalize=True)
    return case.task == Task.CLASSIFICATION and len(shares) == 2 and shares.min() < _RARE


def _repeated(case: Case, how: str) -> Case:
    """At most 600 training rows, repeated. The unseen rows are new ones, of new customers."""
    made = replace(case, folder=case.folder.with_name(f"{case.name}-{how}"))
    if not (made.folder / "test.csv").exists():
        train, test, random = (
            case.frame("train")[:600],
            case.frame("test"),
            np.random.default_rng(0),
        )
        if how == "ids":
            train["customer_id"] = [f"C{n:05}" for n in range(len(train))]
            test["customer_id"] = [f"D{n:05}" for n in range(len(test))]
        train = pd.concat([train] * (3 if how == "ids" else 2)).sample(frac=1, random_state=0)
        if how == "ids":  # so that a customer's rows are not copies
            train["hour"], test["hour"] = random.random(len(train)), random.random(len(test))
        made.folder.mkdir(exist_ok=True)
        train.to_csv(made.folder / "train.csv", index=False)
        test.to_csv(made.folder / "test.csv", index=False)
    return made
