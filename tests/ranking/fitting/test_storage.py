import errno
import io
import json
import pickle
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ranking.catalogue import configurations
from ranking.catalogue.calls import build
from ranking.catalogue.columns import Columns, preparation
from ranking.fitting import storage
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from tests.ranking.fitting.fits import customers, output, read

PINNED = Path(__file__).with_name("format-1.autogrd")
PINNED_VALUES = [0.8388, 0.912, 0.7119]  # as the model predicted before it was saved


@pytest.fixture(scope="module")
def saved(churn):
    storage.write(churn.predictor, file := io.BytesIO())
    return file.getvalue()


def edited(saved, entry, change):
    with (
        zipfile.ZipFile(io.BytesIO(saved)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name)
            new.writestr(
                name, json.dumps(change(json.loads(content))) if name == entry else content
            )
    return file


def test_a_saved_model_is_the_same_model_and_names_no_module_of_ours(churn, saved):
    loaded, frame = storage.load(io.BytesIO(saved)), customers(50, seed=3)
    assert np.array_equal(loaded.blend.output(loaded.layout.parse(frame)), output(churn, frame))
    assert (loaded.report, loaded.code) == (churn.predictor.report, churn.predictor.code)
    assert loaded.out_of_fold_frame().equals(churn.predictor.out_of_fold_frame())
    assert b"ranking." not in zipfile.ZipFile(io.BytesIO(saved)).read("schema.json")


def test_a_file_of_the_first_format_opens_and_predicts_what_it_did():
    """It holds a LightGBM of `customers`, with text. Never replace it."""
    fitted = storage.load(PINNED)
    rows = fitted.layout.parse(customers(3, seed=1).assign(remark="too dear for what it is"))
    assert fitted.blend.predict_proba(rows)[:, 1] == pytest.approx(PINNED_VALUES, abs=1e-4)


def test_a_file_of_the_first_format_knows_its_levels_in_any_case():
    fitted, rows = storage.load(PINNED), customers(3, seed=1).assign(remark="too dear")
    shouted = rows.assign(**{name: rows[name].str.upper() for name in fitted.layout.summaries})

    (piece,) = fitted.rows(shouted, ReadOptions())

    assert not shouted.equals(rows)
    assert piece.features.astype(str).equals(fitted.layout.parse(rows).astype(str))


def test_a_model_without_catboost_opens_where_that_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    monkeypatch.delitem(sys.modules, "ranking.catalogue.parts.cat_boosting", raising=False)
    assert storage.load(PINNED).report.members[0].algorithm == "lightgbm-smooth"


def test_a_failed_save_leaves_the_earlier_file(churn, tmp_path, monkeypatch):
    def run_out_of_room(entries, file, compression):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "model").write_bytes(b"earlier")
    monkeypatch.setattr(storage, "_zip", run_out_of_room)
    with pytest.raises(OSError, match="space"):
        storage.save(churn.predictor, path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier"]


def test_a_cut_damaged_or_foreign_file_is_named_as_such(saved):
    middle = len(saved) // 2
    flipped = (
        saved[:middle] + bytes(byte ^ 255 for byte in saved[middle:][:99]) + saved[middle + 99 :]
    )
    np.savez(arrays := io.BytesIO(), a=[1])
    for content in (b"", saved[:middle], flipped, pickle.dumps([1]), arrays.getvalue()):
        with pytest.raises(InputError, match="not a model that autogrd saved, or it is cut short"):
            storage.load(io.BytesIO(content))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(saved):
    with zipfile.ZipFile(file := io.BytesIO(saved), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(100 << 20))
    with pytest.raises(InputError, match="over 100 times its size"):
        storage.load(file)


def test_our_own_file_opens_however_well_it_would_pack(churn, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES_AT_ANY_RATIO", 0)
    monkeypatch.setattr(storage, "MAX_RATIO", 2)
    storage.write(churn.predictor, file := io.BytesIO())
    assert storage.load(file).code == churn.predictor.code


def test_a_model_is_saved_though_its_importance_cannot_be_measured(churn):
    failing = SimpleNamespace(permutation_importance=lambda: np.empty(2**60, bool))
    storage.write(replace(churn.predictor, sample=failing), file := io.BytesIO())
    assert "could not be measured" in storage.load(file).report.notes[-1]


def test_a_newer_format_asks_for_an_upgrade(saved):
    with pytest.raises(InputError, match="Upgrade autogrd"):
        storage.load(edited(saved, "model.json", lambda manifest: manifest | {"version": 3}))


def test_a_library_that_misreads_the_file_is_named_with_both_versions(saved):
    other = {"libraries": {"sklearn": "0.1"}, "check": [0.123, 0.877]}
    with pytest.raises(InputError, match=r"saved with scikit-learn 0\.1 \(here 1\."):
        storage.load(edited(saved, "model.json", lambda manifest: manifest | other))


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("os", "mkdir"),
        ("sklearn.base", "clone"),
        ("sklearn.pipeline", "Parallel"),  # imported there, not defined
        ("sklearn.datasets", "dump_svmlight_file"),
        ("ranking.fitting.storage", "save"),
        ("autogrd", "clone"),
    ],
)
def test_a_file_may_name_nothing_but_the_parts_of_a_model(saved, tmp_path, module, name):
    text = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode", "is_json": True}
    arguments = {"__class__": "tuple", "__module__": "builtins", "__loader__": "TupleNode"}
    arguments["content"] = [text | {"content": json.dumps(str(tmp_path / "made"))}]
    call = {"__class__": name, "__module__": module, "__loader__": "ConstructorFromReduceNode"}
    file = edited(saved, "schema.json", lambda schema: schema | call | {"content": arguments})
    with pytest.raises(InputError, match=r"is refused|has no 'clone'"):
        storage.load(file)
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("task", "target"), [(Task.CLASSIFICATION, "left"), (Task.REGRESSION, "spend")]
)
def test_every_entry_of_the_catalogue_can_be_saved(task, target):
    table = read(
        customers(60).assign(remark=[f"case {n} went well" for n in range(60)]), target
    ).table
    obstacles = {}
    for entry in (each for each in configurations(task) if not each.recipe.install_command):
        encode, model = (build(step) for _, step in entry.recipe.steps())
        model.fit(encode.fit_transform(table.features, table.target), table.target)
        obstacles[entry.name] = storage.obstacle_to_saving([encode, model])
    assert not {name: why for name, why in obstacles.items() if why}


@pytest.mark.parametrize("columns", Columns)
def test_every_preparation_of_columns_can_be_saved(columns):
    table = read(customers(60), "left").table

    encode = build(preparation(columns)).fit(table.features, table.target)

    assert storage.obstacle_to_saving(encode) is None
