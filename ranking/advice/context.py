"""What comes with advice without having made it: rules, similar datasets and its record."""

import numpy as np

from ranking.advice.advice import FiredRule, Neighbour
from ranking.advice.model import RankingModel
from ranking.profiles.embedding.distance import graphlet_distances
from ranking.rankers.features import Features
from ranking.rankers.glossary import terms_in
from ranking.rankers.rules.meta_rules import fire
from ranking.rankers.validation.report import MethodRecord

_RULES = 5
_NEIGHBOURS = 5


def fired_rules(model: RankingModel, features: Features) -> tuple[FiredRule, ...]:
    """The validated rules that hold for this table, from the top of the hierarchy down."""
    passed = [(split, rule) for split in model.splits for rule in split.rules if rule.passed]
    holds = fire([rule.rule.conditions for _, rule in passed], features.base)[0]
    found = []
    for (split, rule), fired in zip(passed, holds, strict=True):
        if fired and rule.held_out_precision is not None:
            ahead, behind = (split.left, split.right)[:: 1 if rule.favours_left else -1]
            record = rule.support, rule.held_out_precision, rule.base_rate
            found.append(FiredRule(rule.text, ahead, behind, *record, terms_in(rule.text)))
    found.sort(key=lambda rule: -len(rule.favours) - len(rule.over))
    return tuple(found[:_RULES])


def similar_datasets(
    model: RankingModel, features: Features, key: str | None
) -> tuple[Neighbour, ...]:
    """The nearest datasets by graphlet correlation distance, and what won on each."""
    evidence = model.evidence
    distances = graphlet_distances(features.embedding[0], evidence.features.embedding)
    found: dict[str, Neighbour] = {}
    for row in np.lexsort((-evidence.seen.sum(axis=1), distances)):
        if len(found) == _NEIGHBOURS or np.isnan(distances[row]):
            break
        other, winner = str(evidence.keys[row]), int(np.nanargmax(evidence.scores[row]))
        if other != key and other not in found:
            found[other] = Neighbour(
                other,
                str(evidence.names[row]),
                round(float(distances[row]), 4),
                evidence.candidates[winner],
                evidence.families[winner],
            )
    return tuple(found.values())


def held_out_record(model: RankingModel, method: str) -> MethodRecord | None:
    report = model.reports.get("algorithm")
    if report is None or method not in report.methods:
        return None
    own, average = report.methods[method], report.methods["average"]
    text = (
        f"On {report.datasets:,} datasets that it had not seen, this method's first pick was "
        f"{own.regret_at_1:.1f}% short of the best {report.metric} on average, and the best of its "
        f"top three {own.regret_at_3:.1f}%."
    )
    if method != "average":
        text += f" One fixed ranking's first pick was {average.regret_at_1:.1f}% short."
    return MethodRecord(
        report.datasets,
        report.groups,
        own.regret_at_1,
        own.regret_at_3,
        own.best_share,
        average.regret_at_1,
        text,
    )
