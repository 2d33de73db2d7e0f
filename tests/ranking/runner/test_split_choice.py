import numpy as np
import pandas as pd
import pytest

from ranking.runner.folds import folds_of
from ranking.runner.split_choice import with_split
from ranking.tables import Layout, ReadOptions, read_table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError

DAYS = pd.date_range("2024-01-01", periods=600)


def plain(rows=600, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)), columns=[*"aby"])
    return frame.assign(y=frame.a + frame.y).round(4)


def settled(frame, **options):
    return with_split(read_table(frame, ReadOptions("y", **options)))


@pytest.mark.parametrize("copied", [300, 40])
def test_copies_of_a_row_share_a_fold(copied):
    frame = pd.concat([plain(300), plain(300)[:copied]]).sample(frac=1, random_state=0)
    splitter = folds_of(settled(frame))
    assert splitter.protocol == "autogrd-cv-copies"
    for train, held in splitter.folds:
        assert set(frame.a.iloc[train]).isdisjoint(frame.a.iloc[held])


@pytest.mark.parametrize(("columns", "values"), [(3, 2), (6, 3), (12, 2)])
def test_rows_that_repeat_by_chance_are_no_copies(columns, values):
    random = np.random.default_rng(0)
    hidden = random.normal(size=(800, 1))
    cells = (hidden + random.normal(size=(800, columns))).round().clip(0, values - 1)
    frame = pd.DataFrame(cells).add_prefix("x").assign(y=cells.sum(axis=1) > columns / 3)
    assert frame.duplicated().sum() > 100 and settled(frame).layout.split == SplitRule()


@pytest.mark.parametrize("when", [DAYS, DAYS[::-1], DAYS.year * 100 + DAYS.month])
def test_rows_in_date_order_get_forward_folds(when):
    frame = plain().assign(month=when)
    splitter = folds_of(settled(frame))
    assert splitter.protocol == "autogrd-cv-time"
    assert all(when[train].max() < when[held].min() for train, held in splitter.folds)


@pytest.mark.parametrize(("effect", "kind"), [(3, "later"), (0, "random")])
def test_a_date_in_a_shuffled_file_counts_only_if_later_rows_are_harder(effect, kind):
    frame = plain().assign(day=DAYS, y=lambda f: f.y + effect * np.linspace(0, 3, 600))
    assert settled(frame.sample(frac=1, random_state=0)).layout.split.kind == kind


@pytest.mark.parametrize("ids", [np.arange(200) * 7, [f"C{n:04}" for n in range(200)]])
@pytest.mark.parametrize(("effect", "kind"), [(3, "entity"), (0, "random")])
def test_an_identifier_counts_only_if_new_ones_are_harder(ids, effect, kind):
    random = np.random.default_rng(1)
    who, name = random.permutation(600) % 200, "ref" if isinstance(ids, list) else "customer_id"
    frame = plain().assign(y=lambda f: f.y + effect * random.normal(size=200)[who])
    table = settled(frame.assign(**{name: np.array(ids)[who]}))
    assert table.layout.split.kind == kind
    assert Layout.from_json(table.layout.to_json()).split == table.layout.split


def test_the_user_and_a_stored_dataset_overrule_the_choice():
    frame = plain().assign(day=DAYS)
    assert folds_of(settled(frame, split="random")).protocol == "autogrd-cv"
    assert folds_of(settled(frame, reader_version=1)).protocol == "autogrd-cv"
    assert with_split(read_table(frame, ReadOptions("y")), SplitRule()).layout.split == SplitRule()
    with pytest.raises(InputError, match="'auto' or 'random'"):
        settled(frame, split="time")
