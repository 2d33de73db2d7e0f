import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

from ranking.tables import ReadOptions, inspect_table, read_index, read_table
from ranking.vocabulary.errors import InputError
from tests.ranking.tables import examples

LONG = 400_000  # several batches, and more than the sample that types are inferred from
OPTIONS = ReadOptions(target="y")


@pytest.fixture(scope="module")
def long_frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "row": np.arange(LONG),
            "x": random.integers(10**6, size=LONG) / 8,
            "once": np.arange(LONG) == 123_456,
            "y": np.repeat(["common", "less", "rare"], [300_000, LONG - 300_003, 3]),
        }
    )


@pytest.fixture(scope="module")
def sampled(long_frame):
    return read_table(long_frame, OPTIONS, max_rows=2000)


def test_a_sample_keeps_proportions_order_and_a_rare_class_at_the_end(long_frame, sampled):
    assert (sampled.rows, len(sampled.target)) == (LONG, 2000)
    common, _, rare = np.bincount(sampled.target)
    assert (common, rare) == (pytest.approx(1500, abs=80), 3)
    assert (np.diff(sampled.positions) > 0).all()
    assert sampled.features["x"].tolist() == long_frame["x"][sampled.positions].tolist()


def test_columns_are_judged_on_the_whole_table(sampled):
    assert [column.name for column in sampled.columns if column.ignored] == ["row"]


@pytest.mark.slow
def test_the_sample_is_the_same_in_any_format(long_frame, sampled, write):
    for content in (long_frame.to_csv(index=False), long_frame.to_parquet(row_group_size=70_001)):
        table = read_table(write(content), OPTIONS, max_rows=2000)
        assert table.positions.tolist() == sampled.positions.tolist()
        assert table.content_hash == sampled.content_hash


@pytest.mark.slow
def test_a_wide_table_keeps_every_column(read):
    values = np.random.default_rng(0).normal(size=(40, 2000)).round(4)
    table = read(pd.DataFrame(values).assign(y=[0, 1] * 20).to_csv(index=False))
    np.testing.assert_array_equal(table.features, values)


def test_any_changed_cell_makes_another_table_with_the_same_schema(read):
    original = read(examples.frame())
    for name, cell in (("size", 1.26), ("town", "Paris"), ("y", "dog")):
        changed = examples.frame()
        changed.loc[0, name] = cell
        assert read(changed).content_hash != original.content_hash
        assert read(changed).schema_hash == original.schema_hash


def test_the_target_is_part_of_a_table_but_the_order_of_columns_is_not(read):
    original, other = read(examples.frame()), read(examples.frame(), target="town")
    assert original.content_hash != other.content_hash and original.schema_hash != other.schema_hash
    assert read(examples.frame()[["y", "town", "size"]]).content_hash == original.content_hash


def test_digits_that_a_format_loses_do_not_make_another_table(read):
    source = examples.frame().assign(size=np.array(examples.SIZES) / 7)
    assert read(source.astype({"size": "float32"})).content_hash == read(source).content_hash


def test_inspection_needs_no_target_and_is_json(write):
    found = json.loads(json.dumps(dataclasses.asdict(inspect_table(write(examples.text(";"))))))
    assert (found["rows"], found["task"], found["suggested_target"]) == (24, None, "y")
    assert [column["type"] for column in found["columns"]] == ["numeric", *["categorical"] * 2]
    assert found["preview"][0] == ["1.25", "Zürich", "cat"]
    assert "semicolon" in found["how"]


def test_inspection_with_a_target_tells_what_reading_would(write):
    path = write(examples.with_target([3, 4, 5, ""]))
    found, table = inspect_table(path, OPTIONS), read_table(path, OPTIONS)
    assert (found.rows, found.task, found.classes) == (18, "classification", ("3", "4", "5"))
    assert found.warnings == table.warnings


def test_inspection_can_stop_early(write):
    found = [inspect_table(write(examples.text()), OPTIONS, head=rows) for rows in (12, 24)]
    assert [(each.rows, each.partial) for each in found] == [(12, True), (24, False)]


def test_an_index_names_files_relative_to_itself(write, tmp_path):
    first, second = read_index(
        write("Name,file,task,target,group\na,in/a.csv,Regression,y,g\n,b.csv.gz,,7,\n")
    )
    assert (first.file, first.task, first.group) == (tmp_path / "in/a.csv", "regression", "g")
    assert (second.name, second.task, second.target, second.group) == ("b", None, "7", "b")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,file\na,a.csv\n", "'target'"),
        ("file,target\n", "no tables"),
        ("file,target\na.csv,y\n\na.csv,y\n", "Line 4 .* twice"),
        ("file,target,task\na.csv,y,sorting\n", "Line 2 .* not a task"),
    ],
)
def test_a_bad_index_is_refused_by_cause(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_index(write(content))
