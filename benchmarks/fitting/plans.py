"""The learned plan, replayed on the pack's blend records with each table's group held out.

A replay starts from one plain booster. It pays each member's recorded time, and drops none early.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.fitting.targets import Cases
from benchmarks.quality.holdout import mean_ratio
from benchmarks.quality.sources import header, line
from ranking.fitting.blend_prior import BlendPrior, KnownBlend
from ranking.fitting.plan import PRICE
from ranking.fitting.record_table import USUAL, RecordTable
from ranking.profiles.vocabulary import PROBES
from ranking.rankers.features import features_of
from ranking.rankers.rules.learning import learn_meta_rules
from ranking.starter.blends import PackBlend, load_blends
from ranking.starter.pack import load_pack
from ranking.starter.selection import HOLDOUT
from ranking.starter.view_rules import contests
from ranking.vocabulary.metrics import metric_for
from ranking.vocabulary.tasks import Task

_PRICES = PRICE * 2 ** np.arange(4, -3.5, -0.5)

Describe = Callable[[np.ndarray], np.ndarray]  # each table's traits, learned from the marked ones


@dataclass(frozen=True)
class _Step:
    seconds: float  # in plain boosters
    loss: float


def learned_against_fixed(drawn: Cases) -> Iterator[str]:
    """Every plan is compared at the times that the product's plan takes at two budgets."""
    blends, tables = load_blends().blends, {table.name: table for table in load_pack().tables}
    is_working = np.array([tables[each.table].protocol == HOLDOUT for each in blends])
    reported = {case.name for case in drawn["working"]}
    scored = [n for n, each in enumerate(blends) if each.table.removesuffix("_sample") in reported]
    profiles = [tables[each.table].profile for each in blends]
    traits = np.array([each.known.traits for each in blends], float)
    features = features_of(profiles, metric_for(Task.REGRESSION, "rmse"))

    def rules(known: np.ndarray) -> np.ndarray:
        ranks = contests([each.known.record for each in blends]).values()
        learned = (learn_meta_rules(features.statistics[known], r[known], "pmr") for r in ranks)
        return np.hstack([traits, *(each.transform(features.statistics) for each in learned)])

    plans: dict[str, Describe] = {
        "Statistics and probes, as in `fit`": lambda _: traits,
        "Only the number of rows": lambda _: traits[:, :1],
        "Only the statistics": lambda _: traits[:, : -len(PROBES)],
        "As in `fit`, and the embedding": lambda _: np.hstack([traits, features.embedding]),
        "As in `fit`, and the meta-rules": rules,
    }
    paths = {name: [_replay(blends, n, plan) for n in scored] for name, plan in plans.items()}
    fixed = [_fixed_order(blends, n, is_working) for n in scored]
    times = _times(next(iter(paths.values())))[np.isin(_PRICES, [PRICE, PRICE / 2])]
    yield header(f"{len(scored)} working tables", "The default budget", "Twice that")
    for name, own in paths.items():
        yield line([name, *(mean_ratio(_at_time(own, t), _at_time(fixed, t)) for t in times)])


def _replay(blends: Sequence[PackBlend], place: int, describe: Describe) -> list[_Step]:
    known = np.array([each.group != blends[place].group for each in blends])
    traits = describe(known).tolist()
    others = [KnownBlend(blends[n].known.record, tuple(traits[n])) for n in np.flatnonzero(known)]
    prior, own = BlendPrior(others, tuple(traits[place])), RecordTable([blends[place].known.record])
    alone = dict(zip(own.places, np.exp(own.log_losses[0]), strict=True))
    return _path(own, lambda tried: prior.gains({n: alone[n] for n in tried}), prior.costs())


def _fixed_order(blends: Sequence[PackBlend], place: int, is_working: np.ndarray) -> list[_Step]:
    """Greedy by the mean gain for the mean time, on the other working tables of the same task."""
    own = blends[place]
    others = RecordTable(
        [
            each.known.record
            for each in (blends[n] for n in np.flatnonzero(is_working))
            if each.group != own.group
            and each.known.record.is_squared == own.known.record.is_squared
        ]
    )

    def means(values: np.ndarray) -> dict[str, float]:
        return dict(zip(others.places, np.nanmean(values, axis=0), strict=True))

    costs = {name: np.exp(mean) for name, mean in means(np.log(others.costs)).items()}
    return _path(RecordTable([own.known.record]), lambda tried: means(others.gains(tried)), costs)


def _path(
    own: RecordTable, expect: Callable[[list[str]], dict[str, float]], costs: dict[str, float]
) -> list[_Step]:
    """Where the plan ends at each of the prices."""
    expected, steps = cache(lambda tried: expect(list(tried))), []
    for price in _PRICES:
        tried: tuple[str, ...] = (USUAL,)
        while left := [
            n for n in own.places if n not in tried and expected(tried)[n] > price * costs[n]
        ]:
            tried += (max(left, key=lambda name: expected(tried)[name] - PRICE * costs[name]),)
        seconds = sum(own.costs[0, own.places[name]] for name in tried)
        steps.append(_Step(seconds, np.exp(own.blend_log_losses(tried)[0])))
    return steps


def _times(paths: Sequence[list[_Step]]) -> np.ndarray:
    """At each price, the mean logarithm of the time."""
    return np.log([[step.seconds for step in path] for path in paths]).mean(axis=0)


def _at_time(paths: Sequence[list[_Step]], time: float) -> list[float]:
    """Each table's loss, between the two prices whose times are nearest."""
    times = np.maximum.accumulate(_times(paths))
    return [float(np.interp(time, times, [step.loss for step in path])) for path in paths]
