import numpy as np
import pandas as pd
import pytest

from ranking.tables import inspect_table
from ranking.vocabulary.limits import Limits
from tests.ranking.tables import examples
from tests.ranking.tables.examples import labels, warned, with_target


def test_the_target_is_found_despite_case_and_spaces(read):
    assert read(examples.text().replace(",y\n", ", Pet  Kind \n"), target="pet kind ").rows == 24


def test_a_wrong_name_lists_the_near_ones(refusal):
    assert "Did you mean 'town'?" in refusal(examples.text(), target="towns")


def test_names_that_differ_only_in_case_need_the_exact_one(read, refusal):
    source = examples.frame().rename(columns={"size": "Kind", "y": "kind"})
    assert read(source, target="kind").task == "classification"
    assert "'Kind', 'kind'" in refusal(source, target="KIND")


@pytest.mark.parametrize("gap", ["", "?", "N/A"])
def test_rows_with_no_target_are_dropped_and_counted(read, gap):
    table = read(with_target(["a", "b", gap]))
    assert table.rows == 16
    assert table.positions.tolist()[:4] == [0, 1, 3, 4]
    assert warned(table, "8 rows with no target")


@pytest.mark.parametrize("label", ["NA", "None"])
def test_na_and_none_may_be_classes(read, label, tmp_path, monkeypatch):
    table = read(with_target(["mild", "severe", label]))
    assert labels(table)[:3] == ["mild", "severe", label]
    assert warned(table, label, "kept as a class")
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)
    assert read(with_target(["mild", "severe", label]), missing=(label,)).rows == 16


def test_na_among_numbers_is_missing(read):
    assert read(with_target(["0", "1", "NA"])).rows == 16


def test_one_number_is_one_class_however_written(read):
    assert read(with_target(["1", "1.0", "0", " 0"])).classes == ("0", "1")


def test_a_class_with_one_row_is_kept(read):
    table = read(with_target(["a", "b"] * 11 + ["a", "rare"]))
    assert table.classes == ("a", "b", "rare")
    assert warned(table, "single row", "'rare'")


def test_classes_that_differ_only_in_case_draw_a_warning(read):
    assert warned(read(with_target(["cat", "Cat", "dog"])), "'Cat', 'cat'")


@pytest.mark.parametrize(
    ("cells", "task", "stated"),
    [
        (["a", "b"], "classification", False),
        ([0, 1], "classification", False),
        ([3, 4, 5, 6], "classification", True),
        (range(100, 160), "regression", True),
        ([0.5, 1.5, 2.5], "regression", False),
        (range(0, 2400, 10), "regression", False),
    ],
)
def test_the_task_is_guessed_and_a_doubtful_guess_stated(read, cells, task, stated):
    table = read(with_target(cells, rows=240))
    assert (table.task, warned(table, "guessed", task)) == (task, stated)


def test_a_stated_task_is_not_second_guessed(read):
    table = read(with_target([3, 4, 5]), task="regression")
    assert (table.target.tolist()[:3], table.classes, table.warnings) == ([3, 4, 5], (), ())


def test_a_rare_word_in_a_numeric_target_is_a_class_if_classes_are_asked_for(read):
    table = read(with_target([*range(12)] * 4 + ["other"], rows=98), task="classification")
    assert "other" in table.classes


@pytest.mark.parametrize(
    ("content", "options", "remedy"),
    [
        (with_target(examples.SIZES), {"task": "classification"}, "'regression'"),
        (with_target(np.linspace(0, 1, 15_000), 15_000), {"task": "classification"}, "continuous"),
        (with_target(["a", "b"]), {"task": "regression"}, "'classification'"),
        (with_target(["a"]), {}, "single class"),
        (with_target([""]), {}, "empty"),
        (with_target(["a", "b"], rows=9), {}, "at least 10"),
        (with_target([f"name{n}" for n in range(24)]), {}, "like an id"),
        (with_target(["2024-01-01", "2024-01-02"]), {}, "dates"),
        (with_target("abc"), {"limits": Limits(classes=2)}, "AUTOGRD_MAX_CLASSES"),
        (with_target("abc"), {"positive_class": "a"}, "two classes"),
        (with_target("ab"), {"positive_class": "c"}, "'a', 'b'"),
        (with_target("ab"), {"task": "clustering"}, "not a task"),
        (with_target("ab"), {"target": None}, "No target"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_target_that_cannot_be_learned_is_refused_with_the_remedy(
    refusal, content, options, remedy
):
    assert remedy in refusal(content, **options)


@pytest.mark.parametrize(
    ("cells", "named", "positive"),
    [
        (["yes", "yes", "no"], None, "yes"),
        ([1, 1, 0], None, "1"),
        (["ok", "ok", "fraud"], None, "fraud"),
        (["ok", "ok", "fraud"], "OK", "ok"),
        ([1, 0], "0.0", "0"),
        ([True, False], "False", "False"),
    ],
)
def test_the_positive_class_comes_last(read, cells, named, positive):
    table = read(with_target(cells), positive_class=named)
    assert table.classes[-1] == positive
    assert labels(table)[: len(cells)] == list(map(str, cells))


RANDOM = np.random.default_rng(0)
CAUSE, NOISE = RANDOM.normal(size=(2, 200))
SORTED = np.sort(CAUSE) > 0


@pytest.mark.parametrize(
    ("x", "y", "leaks"),
    [
        (np.where(CAUSE > 0, "closed", "open"), CAUSE > 0, True),
        (CAUSE, CAUSE > 0, True),
        (np.where(CAUSE > 0, NOISE, np.nan), CAUSE > 0, True),
        (np.exp(CAUSE), CAUSE, True),
        (CAUSE + NOISE / 3, CAUSE > 0, False),
        (CAUSE + NOISE / 5, CAUSE, False),
        (np.where(NOISE > 0, "a", "b"), SORTED, False),
        (NOISE, CAUSE > 2, False),
    ],
)
def test_only_a_column_that_gives_the_target_away_draws_a_warning(read, x, y, leaks):
    assert warned(read(pd.DataFrame({"x": x, "y": y})), "leak", "'x'") == leaks


@pytest.mark.parametrize(
    "cells",
    [
        ["1.1", "1.10", "1.2"],
        ["01", "02", "10"],
        ["7", "007", "8"],
        ["-1", "+1"],
        ["5%", "10%", "15%"],
        ["9007199254740992", "9007199254740993"],
    ],
)
def test_labels_are_neither_merged_nor_respelled(read, cells, tmp_path, monkeypatch):
    frame = pd.DataFrame({"size": examples.SIZES, "y": np.resize(cells, 24)})
    for source in (frame, frame.to_csv(index=False)):
        table = read(source, task="classification")
        assert [table.labels[code] for code in table.target] == frame.y.tolist() == labels(table)
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def test_versions_are_guessed_to_be_classes_and_plus_one_is_positive(read):
    assert read(with_target(["1.1", "1.10", "1.2"])).classes == ("1.1", "1.10", "1.2")
    assert read(with_target(["+1", "+1", "-1"])).classes == ("-1", "+1")


@pytest.mark.parametrize(
    ("cells", "options", "task"),
    [
        ([1, 2, 3, 4, 5], {"metric_task": "regression"}, "regression"),
        ([0, 1], {"metric_task": "regression"}, "regression"),
        (range(100, 130), {"metric_task": "classification"}, "classification"),
        ([0.5, 1.5, 2.5], {"metric_task": "classification"}, "classification"),
        (np.linspace(0, 1, 240), {"metric_task": "classification"}, "regression"),
        (["a", "b"], {"metric_task": "regression"}, "classification"),
        ([1, 2, 3], {"metric_task": "regression", "task": "classification"}, "classification"),
    ],
)
def test_a_metric_settles_only_a_task_that_would_be_a_guess(read, cells, options, task):
    table = read(with_target(cells, rows=240), **options)
    assert table.task == task and not warned(table, "guessed")


FILLER = [" ".join(RANDOM.choice([f"word{n}" for n in range(300)], 8)) for _ in CAUSE]
PRICES = (1e5 * np.exp(CAUSE)).round()


@pytest.mark.parametrize(
    ("endings", "y", "leaks"),
    [
        (np.where(CAUSE > 0, "account closed", "renewed"), CAUSE > 0, True),
        (np.where(CAUSE > 1, "refund issued", ""), CAUSE > 1, True),
        (
            np.where(NOISE > 0, np.where(CAUSE > 0, "won", "lost"), ""),
            np.where(CAUSE > 0, "won", "lost"),
            True,
        ),
        ([f"sold for ${price:,.0f}" for price in PRICES], PRICES, True),
        (np.where(CAUSE + NOISE / 2 > 0, "great", "poor"), CAUSE > 0, False),
        (["built in 1990"] * 200, PRICES, False),
        ([""] * 200, CAUSE > 1.5, False),
    ],
    ids=range(7),
)
def test_text_that_states_the_outcome_is_named_as_a_leak(read, endings, y, leaks):
    notes = [f"{filler} {ending}" for filler, ending in zip(FILLER, endings, strict=True)]
    assert warned(read(pd.DataFrame({"note": notes, "y": y})), "leak", "'note'") == leaks


@pytest.mark.parametrize(
    ("names", "suggested"),
    [
        (["Survived", "Age", "Sex", "Embarked"], "Survived"),
        (["hasChurned", "a", "b", "c"], "hasChurned"),
        (["a", "b", "target", "c"], "target"),
        (["a", "b", "c", "SalePrice"], "SalePrice"),
        (["a", "b", "c", "d"], None),
        (["x", "y", "c", "d"], None),
        (["survived", "a", "died", "b"], None),
    ],
)
def test_a_target_is_suggested_only_if_it_stands_out(names, suggested):
    columns = [[0, 1] * 12, examples.SIZES, examples.LABELS, examples.TOWNS]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    assert inspect_table(frame).suggested_target == suggested


def test_labels_that_pandas_types_keep_their_written_form(read):
    layout = read(with_target(["TRUE", "FALSE"])).layout
    assert dict(layout.written_labels) == {"True": "TRUE", "False": "FALSE"}
