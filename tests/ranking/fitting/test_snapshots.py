import numpy as np
import pandas as pd
import pytest

import autogrd
from ranking.fitting.budget import Budget
from ranking.fitting.settings import FitSettings
from ranking.fitting.snapshots import training
from ranking.fitting.snapshots.history import HistoryChoice
from ranking.tables import ReadOptions

ROWS = 120


def month(number, slope=1.0, rows=ROWS):
    random = np.random.default_rng(number)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    frame.insert(0, "order_id", [f"O{number}-{n}" for n in range(rows)])
    frame["plan"] = random.choice(["Basic", "Pro"], rows)
    signal = slope * (2 * frame.a + frame.a * frame.b) + (frame.plan == "Pro")
    return frame.assign(y=(signal + random.normal(scale=0.5, size=rows)).round(4))


def read(sources):
    budget = Budget(60, 1, clock=int)
    return training.read_in_date_order(sources, ReadOptions("y"), FitSettings(), budget)


@pytest.fixture
def all_history(monkeypatch):
    monkeypatch.setattr(training, "choose_history", lambda *_: HistoryChoice())


def joined(*numbers):
    return pd.concat(map(month, numbers), ignore_index=True)


@pytest.mark.parametrize("ids", ["kept", "dropped", "row numbers"])
@pytest.mark.parametrize(
    "exports",
    [
        [(0,), (1,), (2,), (3,)],
        [(0,), (0, 1), (1, 2), (2, 3)],
        [(0,), (0, 1), (0, 1, 2), (0, 1, 2, 3)],
    ],
    ids=["disjoint", "overlapping", "cumulative"],
)
def test_no_row_counts_twice_and_each_stands_in_the_period_that_brought_it(
    all_history, exports, ids
):
    frames = [joined(*each).sample(frac=1, random_state=0) for each in exports]
    if ids != "kept":
        frames = [frame.drop(columns="order_id").reset_index(drop=True) for frame in frames]
    if ids == "row numbers":
        frames = [frame.reset_index() for frame in frames]
    table = read(frames).table
    for number in range(4):
        assert sorted(table.target[table.times == number]) == sorted(month(number).y)


@pytest.mark.parametrize("columns", [["order_id"], []])
def test_a_corrected_copy_replaces_its_original(all_history, columns):
    later = joined(0, 1)
    later.loc[3, "y"], later.loc[5, "b"] = 99.0, 77.0
    table = read([frame[[*columns, "a", "b", "plan", "y"]] for frame in (month(0), later)]).table
    assert table.rows == 2 * ROWS
    first = table.times == 0
    assert 99 in table.target[first] and 77 in table.features.b[first].to_numpy()


def test_the_same_customers_with_newer_values_are_new_rows(all_history):
    again = month(0).assign(a=month(1).a, y=month(1).y)
    assert read([month(0), again]).table.rows == 2 * ROWS


def test_equal_rows_of_few_values_are_other_cases_unless_they_come_in_the_same_order(all_history):
    def coarse(*numbers):
        frame = joined(*numbers)
        return pd.DataFrame({"a": frame.a > 0, "plan": frame.plan, "y": frame.y > 0})

    assert read([coarse(0), coarse(1)]).table.rows == 2 * ROWS
    assert read([coarse(0), coarse(0, 1)]).table.rows == 2 * ROWS


def test_each_file_has_its_own_spelling_and_the_newest_decides_the_columns(all_history, tmp_path):
    german = month(0).rename(columns=str.upper).assign(PLAN=lambda f: f.PLAN.str.lower(), gone=1)
    german.to_csv(tmp_path / "0.csv", sep=";", decimal=",", index=False)
    other = month(2).rename(columns={"y": "price"})
    data = read([tmp_path / "0.csv", month(1).drop(columns="b"), other, month(3)])
    features = data.table.features
    assert list(features) == ["a", "b", "plan"] and set(features.plan) == {"Basic", "Pro"}
    assert sorted(features.a) == sorted(joined(0, 1, 3).a) and features.b.isna().sum() == ROWS
    assert data.history.rows == (ROWS, ROWS, 0, ROWS)
    assert data.history.reasons[2] == "It has no column 'y'."


def test_the_newest_decides_the_classes(all_history):
    def graded(number, labels):
        return month(number).assign(y=np.resize(labels, ROWS))

    table = read([graded(0, ["low", "mid", "high"]), graded(1, ["low", "high"])]).table
    assert (set(table.classes), table.rows) == ({"low", "high"}, ROWS + 80)


def test_dates_put_the_snapshots_in_order(all_history):
    frames = [month(n).assign(month=f"2026-0{n + 1}") for n in (3, 0, 2, 1)]
    data = read(frames)
    assert sorted(data.table.target[data.table.times == 3]) == sorted(month(3).y)
    assert set(data.snapshots[data.table.times == 3]) == {0}


@pytest.mark.parametrize("after", [1, 3])
def test_only_what_follows_a_break_is_learned(after):
    data = read([month(n, slope=-1 if n < 5 - after else 1) for n in range(5)])
    assert (data.history.kind, data.history.rows) == ("break", (0,) * (5 - after) + (ROWS,) * after)


def test_a_break_between_classes_is_found_in_the_newest_snapshot():
    months = [month(n, slope=-1 if n < 3 else 1, rows=400) for n in range(4)]
    data = read([frame.assign(y=frame.y > 0.5) for frame in months])
    assert (data.history.kind, data.history.rows) == ("break", (0, 0, 0, 400))


@pytest.mark.slow
def test_history_gives_a_better_model_than_the_newest_snapshot_and_says_so(tmp_path):
    def loss(model):
        return model.evaluate(month(9, rows=2000)).score

    quick = {"budget": 3600, "top": 1, "families": ["boosting"], "progress": False}
    model = autogrd.fit([month(n) for n in range(5)], "y", **quick)
    assert loss(model) < 0.9 * loss(autogrd.fit(month(4), "y", **quick))
    model.save(tmp_path / "model")
    model = autogrd.load(tmp_path / "model")
    assert model.history.gain > 0.1 and "5 of 5 snapshots" in " ".join(repr(model).split())
    assert list(model.out_of_fold.loc[4].actual) == list(month(4).y)
    exec(model.code(), {"frame": joined(0, 1)})
