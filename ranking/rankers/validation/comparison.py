"""Compare methods on the same held-out groups."""

from collections.abc import Mapping

import numpy as np

from ranking.rankers.evidence import Evidence
from ranking.rankers.holdout import group_folds, held_out_scores
from ranking.rankers.ranker import Fit
from ranking.rankers.validation.measures import Outcomes, group_means, judge, summarise
from ranking.rankers.validation.report import Measures, ValidationReport

MIN_GROUPS = 2

_SIZES = {
    "under 300 rows": (0, 300),
    "300 to 1,999 rows": (300, 2000),
    "2,000 to 19,999 rows": (2000, 20_000),
    "20,000 rows or more": (20_000, np.inf),
}


def run_contest(
    evidence: Evidence, methods: Mapping[str, Fit], metric: str, level: str, folds: int
) -> ValidationReport:
    """`evidence` is already at `level`, and has at least `MIN_GROUPS` groups."""
    held = group_folds(evidence, folds)
    outcomes = {
        name: judge(held_out_scores(fit, evidence, held), evidence) for name, fit in methods.items()
    }

    def measured(rows: np.ndarray) -> dict[str, Measures]:
        return {name: summarise(outcome, evidence, rows) for name, outcome in outcomes.items()}

    size = evidence.features.rows
    sizes = {label: (low <= size) & (size < high) for label, (low, high) in _SIZES.items()}
    origins = {"team": ~evidence.starter, "starter": evidence.starter}
    return ValidationReport(
        metric,
        level,
        evidence.dataset_count,
        evidence.group_count,
        len(held),
        measured(np.ones(len(evidence), bool)),
        {label: measured(rows) for label, rows in sizes.items() if rows.any()},
        {label: measured(rows) for label, rows in origins.items() if rows.any()},
        *_significance(outcomes, evidence),
    )


def _significance(
    outcomes: Mapping[str, Outcomes], evidence: Evidence
) -> tuple[float | None, dict[str, float]]:
    """Friedman's and Wilcoxon's tests on the first pick's regret, with a group as one case."""
    from scipy.stats import friedmanchisquare  # slow to import, and only a contest needs it

    regrets = {name: group_means(o.regret_at[:, 0], evidence) for name, o in outcomes.items()}
    table = np.array(list(regrets.values()))
    friedman = None
    if len(table) >= 3 and np.ptp(table, axis=0).any():
        friedman = float(friedmanchisquare(*table).pvalue)
    average = regrets.pop("average", None)
    if average is None:
        return friedman, {}
    return friedman, {name: _wilcoxon(values - average) for name, values in regrets.items()}


def _wilcoxon(differences: np.ndarray) -> float:
    from scipy.stats import wilcoxon

    differences = differences[differences != 0]
    # With ties among a few cases, scipy would otherwise try every permutation, which is slow.
    return float(wilcoxon(differences, method="asymptotic").pvalue) if len(differences) else 1.0
