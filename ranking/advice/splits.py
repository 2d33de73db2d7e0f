"""The meta-rules as people read them: a hierarchy of algorithms, with the rules of each split."""

from dataclasses import dataclass

from ranking.rankers.evidence import Evidence
from ranking.rankers.rules.meta_rules import LearnedRule
from ranking.rankers.rules.wording import describe, describe_condition


@dataclass(frozen=True)
class ReadableRule:
    text: str
    conditions: tuple[str, ...]
    favours_left: bool
    support: int
    precision: float
    held_out_precision: float | None
    passed: bool  # only a rule that passed held-out validation is offered as a reason
    rule: LearnedRule
    base_rate: float | None = None  # how often the favoured side wins without the rule


@dataclass(frozen=True)
class HierarchySplit:
    """An inner node of the hierarchy of algorithms, with the rules for which side wins."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    rules: tuple[ReadableRule, ...]


def learn_splits(evidence: Evidence) -> tuple[HierarchySplit, ...]:
    """The hierarchy of algorithms with its rules, each tested on held-out groups."""
    # Learning needs numba, which a process that only answers should not load.
    from ranking.rankers.rules.held_out import held_out_precision
    from ranking.rankers.rules.learning import learn_meta_rules

    features, names = evidence.features.base, evidence.features.columns.titles
    learned = learn_meta_rules(features, evidence.ranks, "hmr")
    verdicts = held_out_precision(learned, features, evidence.ranks, evidence.groups)
    stated = [
        ReadableRule(
            describe(rule, names),
            tuple(describe_condition(condition, names) for condition in rule.conditions),
            rule.favours_left,
            rule.support,
            rule.precision,
            verdict.precision,
            verdict.passed,
            rule,
            verdict.base_rate,
        )
        for rule, verdict in zip(learned.rules, verdicts, strict=True)
    ]
    return tuple(
        HierarchySplit(
            tuple(evidence.candidates[column] for column in contrast.left),
            tuple(evidence.candidates[column] for column in contrast.right),
            tuple(entry for entry in stated if entry.rule.contrast == number),
        )
        for number, contrast in enumerate(learned.contrasts)
    )
