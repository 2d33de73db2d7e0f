"""Choose the folds whose score will hold on new rows, where the user has named no column for it."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ranking.catalogue.columns import Columns
from ranking.catalogue.libraries import boosting
from ranking.catalogue.recipe import Recipe
from ranking.runner.dealing import copy_groups, sample_of
from ranking.runner.folds import Splitter, groups_by, times_by
from ranking.tables import Table
from ranking.tables.split import SplitRule

_FEWEST_ROWS = 40
_ORDERED = 0.9  # the rank correlation of a date with the order of the rows
_TIME_NAME = re.compile(r"(?i)(^|[\W_])(year|quarter|month|week|date|period)$|^(day|timestamp)$")
_NOT_AN_EVENT = re.compile(r"(?i)birth|born|dob|built|(^|[\W_])(per|age|of)[\W_]")
_ENTITY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key)$|^id[\W_]|^(customer|client|user|patient|subject|member|"
    r"account|person|participant|student|employee|household|device|session|policy)"
    r"[\W_]?(id|no\.?|nr\.?|num|number|name|code)?$)|[a-z](Id|ID)$"
)
_CODE = r"[A-Za-z]{1,8}[-_ ]?\d{3,}|[0-9a-fA-F-]{16,}|\S+@\S+"  # C0042, a UUID, an address
_FEWEST_ENTITIES = 10
_MOST_CANDIDATES = 4

_PROBE_ROWS, _PROBE_CLASSES = 5000, 5
_HELD_SHARE = 0.25
_CLEARLY_WORSE = 0.1  # of the squared error or the log loss,
_STANDARD_ERRORS = 2.5  # and by so many of these


def with_split(table: Table, known: SplitRule | None = None) -> Table:
    """The table with its split settled: as the user asked, as `known`, or as its rows suggest."""
    split = table.layout.split or known or _chosen(table)
    if split.column not in ("", *table.features):  # it has since become the weights, say
        split = SplitRule(copies=split.copies)
    table = replace(table, layout=replace(table.layout, split=split))
    if not split.copies:
        return table
    return replace(table, features=table.features.set_axis(copy_groups(table.features)))


def _chosen(table: Table) -> SplitRule:
    layout = table.layout
    if layout.reader_version < 2 or layout.time_column or layout.group_column:
        return SplitRule()
    copies = has_copies(table)
    if len(table.target) < _FEWEST_ROWS:
        return SplitRule(copies=copies)
    dates = [name for name in event_dates(table) if table.features[name].nunique() >= 3]
    for name in dates:
        ranks = pd.Series(times_by(table, name)).rank()
        if abs(ranks.corr(pd.Series(range(len(ranks))))) >= _ORDERED:
            return SplitRule("time", name, copies)
    candidates = [SplitRule("entity", name, copies) for name in _identifiers(table)]
    candidates += [SplitRule("later", name, copies) for name in dates if name in layout.dates]
    gaps = {split: _gap(table, split) for split in candidates[:_MOST_CANDIDATES]}
    worst = max(gaps, key=gaps.__getitem__, default=None)
    return worst if worst and gaps[worst] > _CLEARLY_WORSE else SplitRule(copies=copies)


def has_copies(table: Table) -> bool:
    """Whether rows, with their targets, repeat more than such columns make them by chance."""
    groups = copy_groups(table.features)
    counts = np.bincount(groups)
    repeated = np.count_nonzero(counts > 1)
    if repeated < max(5, 0.01 * len(counts)):
        return False
    # By chance, rows that come m times are never far more than those that come m - 1 or m + 1.
    times = np.bincount(counts, minlength=counts.max() + 2)
    usual = 2 + times[2:].argmax()
    is_even = times[usual] > 20 + 4 * (times[usual - 1] + times[usual + 1])
    disagreeing = (pd.Series(table.target).groupby(groups.to_numpy()).nunique() > 1).sum()
    if disagreeing > repeated / 10:
        return False
    return bool(is_even or repeated > 4 * _repeats_by_chance(table.features[~groups.duplicated()]))


def _repeats_by_chance(distinct: pd.DataFrame) -> float:
    """Where chance makes rows equal, it also makes rows that differ in just one column."""
    random, whole, parts = np.random.default_rng(0), np.zeros(len(distinct), np.int64), []
    for _, column in distinct.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        parts.append((codes, digests := random.integers(2**62, size=codes.max() + 1)))
        whole += digests[codes]
    expected = [0.0]
    for codes, digests in parts:
        sizes = np.bincount(pd.factorize(whole - digests[codes])[0]).astype(float)
        counts = np.bincount(codes).astype(float)
        equal = counts @ (counts - 1) / max(len(codes) * (len(codes) - 1), 1)
        expected.append(sizes @ (sizes - 1) / 2 * equal / max(1 - equal, 0.25))
    return max(expected)


def event_dates(table: Table) -> Iterator[str]:
    """The columns that may say when a row arose."""
    numbered = filter(_TIME_NAME.search, table.layout.numbers)
    for name in (*table.layout.dates, *numbered):
        if not _NOT_AN_EVENT.search(name) and table.features[name].isna().mean() < 0.02:
            yield name


def _identifiers(table: Table) -> Iterator[str]:
    for name in (*table.layout.levels, *table.layout.numbers):
        column, is_level = table.features[name].dropna(), name in table.layout.levels
        if _ENTITY_NAME.search(name) or is_level:
            values = pd.Series(column.unique())
            is_repeated = _FEWEST_ENTITIES <= len(values) < 0.9 * len(column)
            is_coded = is_level and len(values) >= 50 and _are_codes(values)
            if is_repeated and (is_coded or _ENTITY_NAME.search(name)):
                yield name


def _are_codes(values: pd.Series) -> bool:
    return bool(values[:200].astype(str).str.fullmatch(_CODE).mean() > 0.9)


def _gap(table: Table, split: SplitRule) -> float:
    """How much worse a quick booster is without any rows of the held entities or period.

    Both boosters learn from equally many rows, and are scored on the same ones. 0 unless clear.
    """
    from ranking.runner.cross_fit import FoldData, FoldTask  # it loads scikit-learn

    random = np.random.default_rng(0)
    if split.goes_forward:
        rows = sample_of(len(table.target), _PROBE_ROWS)
        order = np.nan_to_num(times_by(table, split.column), nan=-np.inf)[rows]
    else:
        groups = groups_by(table, split.column)
        order = random.permutation(groups.max() + 1)[groups]
        rows = np.sort(np.argsort(order, kind="stable")[:_PROBE_ROWS])
        order = order[rows]
    is_held = order >= np.sort(order)[int((1 - _HELD_SHARE) * len(order))]
    rest, held = random.permutation(rows[~is_held]), rows[is_held]
    # Copies of a row go to one side, since they would in either split.
    keys = copy_groups(table.features.iloc[held]) if split.copies else np.arange(len(held))
    is_first = random.random(len(held))[keys] < 0.5
    first, second = held[is_first], held[~is_first]
    if min(len(first), len(second)) < 3 or len(rest) <= len(held) / 2:
        return 0.0
    folds = [(rest, np.append(first, second))]
    folds += [(np.append(rest[len(a) :], a), b) for a, b in ((second, first), (first, second))]

    probe, recipe = _probe(table, split)
    data = FoldData(probe, Splitter("probe", tuple(folds)))
    with warnings.catch_warnings(action="ignore"):
        hard, *easy = (data.fit(FoldTask(recipe, fold)).output for fold in range(3))
    truth = probe.target[folds[0][1]]
    worse, better = (
        -np.log(output[np.arange(len(truth)), truth] + 1e-3)
        if probe.classes
        else (output - truth) ** 2
        for output in (hard, np.concatenate(easy))
    )
    excess = worse - better
    is_clear = excess.mean() > _STANDARD_ERRORS * excess.std() / np.sqrt(len(excess))
    return float(excess.mean() / max(better.mean(), 1e-3 * worse.mean())) if is_clear else 0.0


def _probe(table: Table, split: SplitRule) -> tuple[Table, Recipe]:
    """Without text and with few classes, for speed, and with the identifier as a level."""
    features = table.features.drop(columns=list(table.layout.texts))
    if split.kind == "entity":
        features[split.column] = pd.Categorical(groups_by(table, split.column).astype(str))
    target, classes = table.target, table.classes[:_PROBE_CLASSES]
    if classes:
        by_frequency = np.argsort(np.argsort(-np.bincount(target), kind="stable"))
        target = by_frequency[target].clip(max=len(classes) - 1)
    booster = boosting.BoostedClassifier if classes else boosting.BoostedRegressor
    recipe = Recipe(booster(rounds=50, learning_rate=0.12, num_leaves=16), Columns.RICH)
    return replace(table, features=features, target=target, classes=classes), recipe
