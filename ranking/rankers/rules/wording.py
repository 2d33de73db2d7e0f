"""Rules as a data scientist reads them."""

from collections.abc import Sequence

from ranking.rankers.rules.meta_rules import Condition, LearnedRule

_OPERATORS = {"<=": "is at most", ">": "is above"}


def describe(rule: LearnedRule, feature_names: Sequence[str]) -> str:
    """When the rule fires: "number of rows is above 1,000 and share missing is at most 0.1"."""
    return " and ".join(describe_condition(each, feature_names) for each in rule.conditions)


def describe_condition(condition: Condition, feature_names: Sequence[str]) -> str:
    # Thresholds are learned with as few digits as will do, so none is cut here.
    operator = _OPERATORS[condition.operator]
    return f"{feature_names[condition.feature]} {operator} {condition.threshold:,.15g}"
