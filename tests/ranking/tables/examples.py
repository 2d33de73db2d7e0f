"""Small tables for the reader's tests."""

import csv
import io
from itertools import cycle, islice

import numpy as np
import pandas as pd

ROWS = 24
SIZES = [round(1.25 + (7 * n) % 23 / 4, 2) for n in range(ROWS)]
TOWNS = ["Zürich", "São Paulo", "Orléans"] * (ROWS // 3)
LABELS = ["cat", "dog", "dog", "cat", "dog"] * 4 + ["dog"] * 4


def frame():
    return pd.DataFrame({"size": SIZES, "town": TOWNS, "y": LABELS})


def text(delimiter=",", **keywords):
    return frame().to_csv(index=False, sep=delimiter, **keywords)


def with_column(cells, name="x", delimiter=",", rows=ROWS):
    """A table whose first column repeats `cells`."""
    columns = [islice(cycle(values), rows) for values in (cells, TOWNS, LABELS)]
    return written([[name, "town", "y"], *zip(*columns, strict=True)], delimiter)


def with_target(cells, rows=ROWS):
    return written([["size", "y"], *islice(zip(cycle(SIZES), cycle(cells)), rows)])


def written(rows, delimiter=",", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"delimiter": delimiter, "lineterminator": "\n", **dialect}).writerows(
        rows
    )
    return stream.getvalue()


def column(table, name):
    return next(column for column in table.columns if column.name == name)


def labels(table):
    return [table.classes[code] for code in table.target]


def warned(table, *words):
    return any(all(word in warning for word in words) for warning in table.warnings)


def loaded(table, folder, monkeypatch):
    """The frame that the table's loader code makes."""
    monkeypatch.chdir(folder)
    names = {"pd": pd}
    exec(table.layout.loader, names)
    return names["frame"]


def assert_is_the_example(table):
    assert table.features.iloc[:, 0].tolist() == SIZES
    assert table.features.iloc[:, 1].tolist() == TOWNS
    assert labels(table) == LABELS
    assert len(table.columns) == 3


def assert_loader_agrees(table, folder, monkeypatch):
    whole = loaded(table, folder, monkeypatch)
    assert sorted(whole.columns) == sorted(column.name for column in table.columns)
    kept = whole.iloc[table.positions]
    assert whole[table.layout.target].count() == table.rows
    for name in table.layout.numbers:
        assert pd.api.types.is_numeric_dtype(kept[name])
        np.testing.assert_allclose(
            kept[name].replace([np.inf, -np.inf], np.nan), table.features[name]
        )
    for name in table.layout.dates:
        assert pd.api.types.is_datetime64_any_dtype(kept[name])
        moments = pd.to_datetime(kept[name], utc=True).dt.tz_localize(None)
        np.testing.assert_array_equal(moments, table.features[name])
    for name in table.layout.levels:
        assert (
            pd.factorize(kept[name])[0].tolist() == pd.factorize(table.features[name])[0].tolist()
        )
    assert (
        pd.factorize(kept[table.layout.target])[0].tolist()
        == pd.factorize(table.target)[0].tolist()
    )
