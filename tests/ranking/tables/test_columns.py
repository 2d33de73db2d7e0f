import numpy as np
import pandas as pd
import pytest

from ranking import embed
from tests.ranking.tables import examples
from tests.ranking.tables.examples import column, warned, with_column

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1 234,5", "1\u00a0000"], [1234.5, 1000]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["12,34,567", "2"], [1234567, 2]),
        (["45%", "2.5 %"], [0.45, 0.025]),
        (["$1,200.50", "-$3", "($4.00)", "$-5"], [1200.5, -3, -4, -5]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["−1", "+2", "1e3", ".5", "007"], [-1, 2, 1000, 0.5, 7]),
        (["1", "", "NA", "n/a", "?", "NULL", "None", "-", "#N/A", "nan", "2"], [1, *[NAN] * 9, 2]),
        (["1", "inf", "-Infinity", "1e308"], [1, NAN, NAN, 1e308]),
    ],
)
def test_numbers_are_read_as_people_write_them(read, cells, values, tmp_path, monkeypatch):
    table = read(with_column(cells))
    np.testing.assert_array_equal(table.features["x"][: len(values)], values)
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def test_a_number_that_reads_two_ways_is_a_stated_guess(read):
    cells = ["1,234", "2,500"]
    assert read(with_column(cells)).features["x"][0] == 1234
    assert read(with_column(cells, delimiter=";")).features["x"][0] == 1.234
    assert warned(read(with_column(cells)), "'x'", "decimal")
    assert warned(read(with_column(["1.234", "2.500"], delimiter=";")), "'x'", "decimal")
    settled = read(with_column(cells), decimal=",")
    assert (settled.features["x"][0], settled.warnings) == (1.234, ())


def test_other_columns_settle_the_decimal_mark(read):
    table = read(examples.frame().assign(x=["1.234", "2.500"] * 12).to_csv(sep=";", decimal=","))
    assert table.features["x"][0] == 1234


def test_a_stray_word_among_numbers_is_missing_and_reported(read, tmp_path, monkeypatch):
    table = read(with_column([*examples.SIZES[:-1], "twelve"]))
    assert (column(table, "x").type, column(table, "x").missing) == ("numeric", 1)
    assert warned(table, "'x'", "'twelve'")
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def test_a_row_of_totals_does_not_turn_numbers_into_text(read, tmp_path, monkeypatch):
    table = read(with_column([1, 2, 3]) + "Total,,\n")
    assert table.layout.numbers == ("x",)
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def test_a_code_for_missing_can_be_named(read, tmp_path, monkeypatch):
    table = read(with_column(["1", "-999.0", "2", "dunno"]), missing=("-999", "dunno"))
    np.testing.assert_array_equal(table.features["x"][:4], [1, NAN, 2, NAN])
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"],
        ["2024/01/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/2024", "2/1/2024"],
        ["1/31/24 12:00 AM", "2/1/24"],
        ["31.01.2024 00:00", "01.02.2024 00:00"],
        ["31-Jan-24", "1-Feb-24"],
        ["January 31, 2024", "Feb 1, 2024"],
        ["31 January 2024", "2024-02-01"],
    ],
)
def test_dates_become_features(read, cells, tmp_path, monkeypatch):
    table = read(with_column([*cells, "NA"]))
    expected = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01"), pd.NaT]
    assert table.features["x"].tolist()[:3] == expected
    assert (table.layout.dates, table.warnings) == (("x",), ())
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def test_a_date_that_reads_two_ways_is_a_stated_guess(read):
    content = with_column(["03/04/2024", "05/06/2024"])
    assert read(content).features["x"][0].month == 3
    assert warned(read(content), "'x'", "day_first")
    assert read(content, day_first=True).features["x"][0].month == 4


def test_dates_in_both_orders_are_not_passed_off_as_one(read):
    table = read(with_column(["31/01/2024", "01/31/2024", "02/03/2024"]))
    assert warned(table, "'x'")


@pytest.mark.parametrize(
    ("cells", "kind", "missing"),
    [
        (["yes", "No", "Y", "NA"], "boolean", 6),
        (["TRUE", "false"], "boolean", 0),
        (["t", "f"], "boolean", 0),
        (["t", "f", "n", "y"], "categorical", 0),
        (["none", "yes"], "categorical", 0),
        (["None", "brick", "stone", "NA"], "categorical", 6),
        (["EU", "NA", "AS"], "categorical", 0),
        (["2", "3", "5more"], "categorical", 0),
        (["1.2.10", "1.3.11"], "categorical", 0),
        (["May", "June"], "categorical", 0),
        (["Y", ""], "categorical", 12),
        (["0", "1"], "numeric", 0),
        ([str(n * n) for n in range(24)], "numeric", 0),
        ([str(n) for n in range(1990, 2014)], "numeric", 0),
    ],
)
def test_what_may_be_a_feature_is_kept(read, cells, kind, missing, tmp_path, monkeypatch):
    table = read(with_column(cells))
    found = column(table, "x")
    assert (found.type, found.missing, found.ignored) == (kind, missing, False)
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("", range(24), "id"),
        ("n", range(1, 25), "id"),
        ("CustomerID", [n * 7919 % 1000 for n in range(24)], "id"),
        ("key", [10**18 + 3 * n for n in range(24)], "id"),
        ("code", [f"c-{n * 37:x}" for n in range(24)], "id"),
        ("same", ["7"], "constant"),
        ("blank", [""], "constant"),
    ],
)
def test_what_is_no_feature_is_set_aside_and_the_user_told(read, name, cells, kind):
    table = read(with_column(cells, name))
    found = table.columns[0]
    assert (found.type, found.ignored) == (kind, True)
    assert list(table.features) == ["town"]
    assert warned(table, "Set aside", repr(found.name), found.reason)


def test_a_name_that_merely_ends_in_id_is_a_feature(read):
    for name in ("acid", "PAID", "humid"):
        assert name in read(with_column([n * 7919 % 1000 for n in range(24)], name)).features


def test_a_row_number_is_kept_if_there_is_nothing_else(read):
    assert list(read(pd.DataFrame({"step": range(24), "y": examples.SIZES})).features) == ["step"]


def test_a_table_with_no_feature_left_is_refused(refusal):
    assert "'same'" in refusal(examples.frame()[["y"]].assign(same=1))
    assert "no column but" in refusal(examples.frame()[["y"]])


def test_every_type_can_be_overridden_and_the_table_is_still_recognised(read):
    source = examples.frame().assign(n=range(24), code=[1, 2] * 12, day=[20240131, 20240201] * 12)
    types = {"N": "numeric", "code": "categorical", "town": "ignore", "size": "id"}
    table = read(source, column_types=types)
    assert (table.layout.numbers, table.layout.levels) == (("n", "day"), ("code",))
    assert table.content_hash == read(source).content_hash
    dated = read(source, column_types={"day": "date"})
    assert dated.features["day"][0] == pd.Timestamp("2024-01-31")


def test_an_override_to_levels_keeps_stray_words_and_one_to_numbers_drops_them(read):
    content = with_column([*examples.SIZES[:-1], "twelve"])
    assert read(content, column_types={"x": "categorical"}).features["x"][23] == "twelve"
    forced = read(with_column(["2", "3", "5more"]), column_types={"x": "numeric"})
    np.testing.assert_array_equal(forced.features["x"][:3], [2, 3, NAN])


@pytest.mark.parametrize(
    ("types", "cause"),
    [
        ({"town": "numeric"}, "Zürich"),
        ({"town": "date"}, "Zürich"),
        ({"size": "date"}, "1.25"),
        ({"town": "colour"}, "categorical"),
        ({"twon": "ignore"}, "Did you mean 'town'"),
    ],
)
def test_an_impossible_override_is_refused(refusal, types, cause):
    assert cause in refusal(examples.text(), column_types=types)


def test_time_and_group_columns_can_be_named(read):
    source = examples.frame().assign(day=["2024-01-02", "2024-01-01"] * 12)
    table = read(source, time_column="Day", group_column="town")
    assert table.times[0] - table.times[1] == 86_400e6
    assert table.groups.tolist() == [0, 1, 2] * 8
    assert list(table.features) == ["size", "day"]


def test_a_time_column_must_put_every_row_in_order(refusal):
    assert "dates or numbers" in refusal(examples.text(), time_column="town")
    assert "8 of its rows" in refusal(with_column(["1", "2", ""]), time_column="x")
    assert "different" in refusal(examples.text(), group_column="y")


def test_extreme_columns_embed(read):
    random = np.random.default_rng(0)
    source = pd.DataFrame(
        {
            "huge": random.normal(size=3000) * 1e300,
            "gaps": random.choice([NAN, np.inf, 1, 2], 3000),
            "levels": [f"level{n}" for n in random.integers(2500, size=3000)],
            "y": random.normal(size=3000) * 1e200,
        }
    )
    table = read(source)
    assert list(table.features) == ["huge", "gaps", "levels"]
    coded = table.features.assign(levels=table.features["levels"].cat.codes).to_numpy(float)
    assert np.isfinite(embed(coded, table.target, table.task, max_rows=60)).all()


def test_free_text_is_a_feature_even_alone(read):
    remarks = [f"the owner called {n} times" for n in range(24)]
    table = read("remark,y\n" + "".join(f"{r},{n % 2}\n" for n, r in enumerate(remarks)))
    assert table.layout.texts == ("remark",)
    assert table.features["remark"].dtype == "string"
    assert table.features["remark"].tolist() == remarks


def test_full_width_digits_are_numbers(read, tmp_path, monkeypatch):
    table = read(with_column(["１２３", "－４．５", "６", "１，２３４．５"]))
    assert table.features["x"][:4].tolist() == [123, -4.5, 6, 1234.5]
    examples.assert_loader_agrees(table, tmp_path, monkeypatch)


def run_together(words, count):
    dice = np.random.default_rng(0)
    return ["".join(dice.choice(words.split(), count)) for _ in range(examples.ROWS)]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (run_together("今天 包裹 收到 商店 颜色 很好", 6), "text"),
        (run_together("とても 良い 商品 です 配送 遅い", 6), "text"),
        (run_together("สินค้า ดี มาก ส่ง ช้า ร้าน", 6), "text"),
        (run_together("good product late parcel seller colour", 6), "text"),
        ([f"订单{n}" for n in range(examples.ROWS)], "id"),
        (run_together("a b c d e f", 32), "id"),
    ],
)
def test_text_without_spaces_is_told_from_identifiers(read, cells, kind):
    assert column(read(with_column(cells)), "x").type == kind


def test_the_first_version_of_the_reader_keeps_its_rows_classes_and_types(read):
    sizes = [*map(str, examples.SIZES[1:]), "１２"]
    summed = examples.text() + f"{sum(examples.SIZES)},Total,cat\n"
    reviews = run_together("今天 包裹 收到 商店 颜色 很好", 6)

    def both(content, fact, **options):
        return [fact(read(content, reader_version=version, **options)) for version in (1, 2)]

    assert both(summed, lambda table: table.rows) == [25, 24]
    assert both(examples.with_target(sizes), lambda table: table.rows) == [23, 24]
    versions = examples.with_target(["1.1", "1.10", "1.2"])
    assert both(versions, lambda table: len(table.classes), task="classification") == [2, 3]
    assert both(with_column(reviews), lambda table: table.layout.texts) == [(), ("x",)]
    assert both(with_column("１２３"), lambda table: table.layout.numbers) == [(), ("x",)]
