"""Learn when each view of a table helps, as the meta-rules are learned and validated."""

from collections.abc import Iterator, Sequence

import numpy as np

from ranking.catalogue.view_entries import VIEW_REGRESSORS
from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.record_table import USUAL, RecordTable
from ranking.rankers.features import features_of
from ranking.rankers.rules.held_out import held_out_precision
from ranking.rankers.rules.learning import learn_meta_rules
from ranking.rankers.rules.wording import describe
from ranking.starter.blends import HELPS, ViewRule
from ranking.starter.pack import PackTable
from ranking.vocabulary.metrics import metric_for
from ranking.vocabulary.tasks import Task


def contests(records: Sequence[BlendRecord]) -> dict[str, np.ndarray]:
    """For each view, two columns of ranks: its gain over a plain booster, and `HELPS`."""
    table = RecordTable(records)
    gains, bar = table.gains([USUAL]), np.full(len(records), HELPS)
    views = (entry.name for entry in VIEW_REGRESSORS if entry.name in table.places)
    return {name: -np.column_stack([gains[:, table.places[name]], bar]) for name in views}


def view_rules(tables: Sequence[PackTable], records: Sequence[BlendRecord]) -> Iterator[ViewRule]:
    """From the statistics alone, which a reader can check against a table, whatever its task."""
    features = features_of([each.profile for each in tables], metric_for(Task.REGRESSION, "rmse"))
    statistics, groups = features.statistics, [each.group for each in tables]
    for member, ranks in contests(records).items():
        learned = learn_meta_rules(statistics, ranks, "pmr")
        verdicts = held_out_precision(learned, statistics, ranks, groups)
        for rule, verdict in zip(learned.rules, verdicts, strict=True):
            yield ViewRule(
                member,
                describe(rule, features.columns.titles),
                rule.favours_left,
                rule.support,
                rule.precision,
                verdict.precision,
                verdict.base_rate,
                verdict.passed,
            )
