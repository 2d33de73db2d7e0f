"""New rows are read as they were meant, and matched to the columns that a model learned."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ranking.tables import ReadOptions, read_new_rows, read_table
from ranking.vocabulary.errors import InputError

RANDOM = np.random.default_rng(0)
TRAINING = pd.DataFrame(
    {
        "id": [f"C{n:03}" for n in range(200)],
        "price": RANDOM.uniform(1, 5, 200).round(3),
        "wide": (10 ** RANDOM.uniform(-1, 5, 200)).round(3),
        "count": RANDOM.integers(0, 9000, 200),
        "share": RANDOM.integers(0, 101, 200),
        "day": pd.Timestamp(2023, 1, 1) + pd.to_timedelta(RANDOM.integers(0, 360, 200), "D"),
        "born": pd.Timestamp(1940, 1, 1) + pd.to_timedelta(RANDOM.integers(0, 20_000, 200), "D"),
        "plan": RANDOM.choice(["basic", "Plus", "pro max"], 200),
        "member": RANDOM.choice(["yes", "no"], 200),
        "y": RANDOM.choice(["stay", "leave"], 200),
    }
)
LAYOUT = read_table(TRAINING, ReadOptions("y")).layout
DAY = pd.Timestamp(2023, 2, 11)


def needing(*names, layout=LAYOUT):
    return replace(layout, features={name: layout.features[name] for name in names})


@pytest.fixture
def told():
    return []


@pytest.fixture
def pieces(write, told):
    def pieces(content, layout, keep=None, **options):
        source = write(content, "new") if isinstance(content, str | bytes) else content
        rows = read_new_rows(source, layout, ReadOptions(**options), keep=keep, warn=told.append)
        return list(rows)

    return pieces


@pytest.fixture
def values(pieces):
    """Of the input's first column, which is the only one that the model needs."""

    def values(content, layout=LAYOUT, name=None, **options):
        name = name or content.replace(";", ",").replace("\n", ",").partition(",")[0]
        found = pieces(content, needing(name, layout=layout), **options)
        return [None if pd.isna(v) else v for piece in found for v in piece.features[name]]

    return values


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("wide;x\n3,117;a\n0,5;b\n", {}, [3.117, 0.5]),  # by the column's other cells
        ("wide;unused\n3,117;813,82\n", {}, [3.117]),  # by another column
        ("wide;unused\n3.117;813,82\n", {}, [3117]),
        ("wide;x\n3,117;a\n", {"decimal": ","}, [3.117]),
        ("wide;x\n3,117;a\n", {"decimal": "."}, [3117]),
        ("price;x\n3,117;a\n", {}, [3.117]),  # by the training range
        ("count;x\n3.117;a\n", {}, [3117]),
        ('count,x\n"3,117",a\n', {}, [3117]),
        ("count;x\n3,117;a\n2,500;b\n2,5;c\n", {}, [3117, 2500, 2.5]),
        ("wide,x\n3.117,a\n", {}, [3.117]),
        ("price\n1,5\n\n2,25\n", {}, [1.5, None, 2.25]),
        ('price,x\n1.5,a\n"2,5",b\n3.25,c\n', {}, [1.5, 2.5, 3.25]),
        ("price,x\n150%,a\n２．５,b\n€3,c\n", {}, [1.5, 2.5, 3]),
        (
            "price,x\n-999.0,a\n2,b\nn.d.,c\n" + "3,d\n" * 7,
            {"missing": ("-999", "n.d.")},
            [None, 2, None, *[3] * 7],
        ),
        ("day\n02/11/2023\n02/25/2023\n", {}, [DAY, pd.Timestamp(2023, 2, 25)]),
        ("day,unused\n11/02/2023,25/12/2020\n", {}, [DAY]),
        ("day\n02/11/2023\n", {"day_first": False}, [DAY]),
        ("day\n11.02.2023\n11 Feb 2023\n2023/02/11\n20230211\n", {}, [DAY] * 4),
        ("day\n1676073600000\n1676073600\n44968\n", {}, [DAY] * 3),
        ("day\n23-02-11\n23/02/11\n", {}, [DAY] * 2),
        ("day\n11th February 2023\n2023年2月11日\n20230211.0\n", {}, [DAY] * 3),
        ("born\n25/12/55\n", {}, [pd.Timestamp(1955, 12, 25)]),
        ("plan\nBASIC\n plus\nPro  Max\n", {}, ["basic", "Plus", "pro max"]),
        ("member\nTRUE\nN\n1\n", {}, ["yes", "no", "yes"]),
    ],
)
def test_cells_are_read_as_they_were_meant(values, told, content, options, expected):
    assert values(content, **options) == expected
    assert told == []


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("wide;x\n3,117;a\n", "`decimal`"),
        ("wide;x\n3,117;a\n0,5;b\n0.5;c\n", "`decimal`"),
        ("day\n02/11/2023\n", "`day_first`"),
        ("day\n02/11/2023\n25/11/2023\n11/25/2023\n", "`day_first`"),
    ],
)
def test_what_stays_ambiguous_is_refused_with_its_option(values, content, option):
    with pytest.raises(InputError, match=option):
        values(content)


def test_the_training_files_habits_settle_only_what_the_input_leaves_open(read, values):
    german = read(TRAINING.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y")).layout

    assert values("day\n11/02/2023\n", german) == [DAY]
    assert values("day\n02/11/2023\n02/25/2023\n", german)[0] == DAY
    assert values("wide;x\n3,117;a\n", german) == [3.117]
    assert values("wide,x\n3.117,0.5\n", german) == [3.117]


def test_a_layout_without_summaries_reads_as_it_was_trained(read, values):
    layout = read(TRAINING.to_csv(date_format="%d/%m/%Y")).layout
    old = replace(layout, summaries={}, columns=(), identifiers=())

    assert values('count,x\n"3,117",a\n', old) == [3117]
    assert values("price;x\n3.117;a\n", old) == [3.117]
    assert values("day\n11/02/2023\n1676073600000\n", old) == [DAY, DAY]


def test_the_last_row_of_a_long_file_settles_the_first(pieces):
    rows = f"02/11/2023,{'x' * 100}\n" * 50_000

    found = pieces(f"day,note\n{rows}02/25/2023,x\n", needing("day"), keep=())

    assert len(found) > 1
    assert found[0].features["day"][0] == DAY
    assert pd.concat(piece.keys for piece in found)["line"].tolist() == list(range(2, 50_003))


@pytest.mark.parametrize(
    "content",
    [
        "price\nredacted\nredacted\n2\n",
        "price\n#REF!\n#REF!\n",
        "plan\n#REF!\n#REF!\n",
        "member\nja\nnein\n",
        "day\n17\n18\n",
        "price\n2023-01-01\n2023-01-02\n",
    ],
)
def test_a_column_that_is_mostly_unreadable_is_refused_by_name(values, content):
    with pytest.raises(InputError, match=f"needs '{content.split()[0]}'"):
        values(content)


def test_words_that_were_gaps_in_training_are_gaps_still(read, values, told):
    prices = TRAINING.price.astype(str).where(TRAINING.price < 2, "unknown")
    layout = read(TRAINING.assign(price=prices)).layout
    assert values("price\nunknown\nunknown\n1.5\n", layout) == [None, None, 1.5]
    assert told == []


@pytest.mark.parametrize(
    ("content", "expected", "words"),
    [
        ("price\nredacted\n", [None], "could not be read"),
        ("price\n2\ntwo\n3\n", [2, None, 3], "'two'"),
        ("price,x\n,a\n,b\n", [None, None], "is empty in all 2 rows"),
        ("plan\ngold\nsilver\n", ["gold", "silver"], "unseen levels"),
        ("plan\n" + "basic\n" * 9 + "basik\n", ["basic"] * 9 + ["basik"], "'basik'"),
        ("price\n250\n399\n", [250, 399], "out of its usual range"),
        ("count\n40\n31\n55\n72\n18\n", [40, 31, 55, 72, 18], "out of its usual range"),
        ("day\n1970-01-01\n", [pd.Timestamp(0)], "out of its usual range"),
        ("share\n45%\n", [45], "% sign"),
        ("count\n3.117\n", [3117], "thousands"),
    ],
)
def test_an_odd_column_is_predicted_and_told_of(values, told, content, expected, words):
    assert values(content) == expected
    (warning,) = told
    assert words in warning and repr(content.split()[0].split(",")[0]) in warning


@pytest.mark.parametrize(("last", "words"), [(",", "has a value in 1 row"), ("90,90000", "totals")])
def test_a_row_that_is_no_case_keeps_its_place_and_is_told_of(pieces, told, last, words):
    (piece,) = pieces("price,count\n" + "3,3000\n" * 30 + last, needing("price", "count"))
    assert len(piece.features) == 31
    assert [words in warning for warning in told] == [True]


@pytest.mark.parametrize("size", [1, 3, 20])
def test_training_rows_draw_no_warning(pieces, told, size):
    for start in range(0, 60, size):
        pieces(TRAINING[start : start + size], LAYOUT)
    assert told == []


def test_names_match_despite_case_and_spaces(values):
    assert values("Report\n\nx, PRI CE \n1,2\n", name="price") == [2]
    assert values(pl.DataFrame({"Price": [2]}), name="price") == [2]
    assert values({"price": 2, "other": "a"}, name="price") == [2]
    with pytest.raises(InputError, match="could be 'Price', 'PRICE'"):
        values("Price,PRICE\n1,2\n", name="price")
    with pytest.raises(InputError, match=r"lacks .* 'plan'.* 'plans'"):
        list(read_new_rows(TRAINING.rename(columns={"plan": "plans"}), LAYOUT))


def test_a_lone_column_of_prose_is_not_split(read, values):
    remarks = [f"the owner called {n} times; twice" for n in range(24)]
    layout = read(TRAINING[["y"]][:24].assign(remark=remarks)).layout
    assert values("\n".join(["Remark", *remarks]), layout, "remark") == remarks


@pytest.mark.parametrize(
    "content", ["1.5,basic\n", "stay,1.5,basic\n", "column_2,column_3\n1.5,basic\n"]
)
def test_a_model_without_a_header_takes_one_row_with_or_without_the_target(read, pieces, content):
    training = TRAINING[["y", "price", "plan"]].to_csv(index=False, header=False)
    (piece,) = pieces(content, read(training, target="first").layout)
    assert piece.features.to_numpy().tolist() == [[1.5, "basic"]]


def test_without_a_header_columns_go_by_the_training_order(pieces):
    content = TRAINING.drop(columns="y").to_csv(index=False, header=False)
    assert pieces(content, LAYOUT, header=False)[0].features.price.equals(TRAINING.price)
    with pytest.raises(InputError, match="`header`"):
        pieces(content, LAYOUT)


def test_of_several_sheets_the_one_with_the_columns_is_read(values):
    def workbook(**sheets):
        with pd.ExcelWriter(stream := io.BytesIO()) as writer:
            for name, columns in sheets.items():
                pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
        return stream.getvalue()

    two = workbook(old={"price": [1, 2]}, new={"price": [3]})
    assert values(workbook(notes={"a": [1, 2]}, new={"price": [3]}), name="price") == [3]
    assert values(two, name="price", sheet="new") == [3]
    with pytest.raises(InputError, match="`sheet`"):
        values(two, name="price")


@pytest.mark.parametrize(
    ("content", "keep", "expected"),
    [
        ("price,x\n1,a\n\n,\nprice,x\n2,b\n", [], {"line": [2, 4, 6]}),
        ("price,ID,x\n1,007,a\n2,008,b\n", ["X"], {"ID": ["007", "008"], "x": ["a", "b"]}),
        ("price,id\n1,a\n", ["line"], {"id": ["a"], "line": [2]}),
        (pd.DataFrame({"price": [1, 2]}).to_parquet(), [], {"row": [1, 2]}),
        ("price,id\n", [], {"id": []}),
    ],
    ids=range(5),
)
def test_a_files_rows_carry_identifiers_or_lines(pieces, content, keep, expected):
    (piece,) = pieces(content, needing("price"), keep)
    assert piece.keys.to_dict("list") == expected
    assert len(piece.features) == len(piece.keys)


def test_a_frames_rows_keep_their_index(pieces):
    (piece,) = pieces(TRAINING.iloc[[7, 3]], LAYOUT, ["count"])
    assert piece.keys.equals(TRAINING.loc[[7, 3], ["id", "count"]])


def test_the_target_is_read_when_asked_for():
    (piece,) = read_new_rows(TRAINING.rename(columns=str.upper), LAYOUT, with_target=True)
    assert list(piece.target) == list(TRAINING.y)
    assert "y" not in piece.features
