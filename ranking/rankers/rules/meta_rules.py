"""Learned meta-rules: what they are, and on which datasets they fire."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True, slots=True)
class Condition:
    """A test of one feature. It fails where the feature is missing or infinite."""

    feature: int
    operator: Literal["<=", ">"]
    threshold: float


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two groups of algorithms, as columns of the ranks."""

    left: tuple[int, ...]
    right: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class LearnedRule:
    contrast: int
    favours_left: bool
    conditions: tuple[Condition, ...]  # at least one; all must hold
    support: int  # the training datasets on which it fires and one side is better
    precision: float  # the share of those on which it is right


@dataclass(frozen=True)
class MetaRules:
    contrasts: tuple[Contrast, ...]  # of a hierarchy, each before those within it
    rules: tuple[LearnedRule, ...]

    def transform(self, features: np.ndarray) -> np.ndarray:
        """(datasets, rules) bool: which rules fire on each dataset."""
        return fire([rule.conditions for rule in self.rules], features)


def fire(rules: Sequence[Sequence[Condition]], features: np.ndarray) -> np.ndarray:
    """(rows, rules) bool: where all of a rule's conditions hold."""
    conditions = [condition for rule in rules for condition in rule]
    if not conditions:
        return np.zeros((len(features), 0), bool)
    values = np.asarray(features, np.float64).T[[c.feature for c in conditions]]
    thresholds = np.array([[c.threshold] for c in conditions])
    above = np.array([[c.operator == ">"] for c in conditions])
    holds = ((values > thresholds) == above) & np.isfinite(values)
    starts = np.cumsum([0, *map(len, rules[:-1])])
    return np.logical_and.reduceat(holds, starts).T
