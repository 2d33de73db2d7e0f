import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import ranking
from ranking.catalogue.calls import Name
from ranking.catalogue.estimator import code
from ranking.catalogue.libraries import linear_model
from ranking.catalogue.recipe import Columns, Recipe
from ranking.tables import ReadOptions, read_table

LOGISTIC = Recipe(linear_model.LogisticRegression(), Columns.STANDARDISED)
SIZE = np.random.default_rng(0).normal(size=40).round(2)
FRAME = pd.DataFrame({"size": SIZE, "y": SIZE > 0})


def code_for(source, target="y", recipe=LOGISTIC, title="a model"):
    return code(recipe, read_table(source, ReadOptions(target=target)).layout, title)


def run(source, **names):
    exec(source.encode(), pasted := {"__name__": __name__, **names})
    return pasted


@pytest.mark.slow
def test_it_runs_on_the_path_given_and_saves_a_model_that_another_process_loads(tmp_path):
    (tmp_path / "data").mkdir()
    gappy = FRAME.assign(y=[None, *FRAME["y"][1:]], day=["31.01.2024", "01.02.2024"] * 20)
    gappy.to_csv(path := tmp_path / "data" / "it's.csv", sep=";", decimal=",", index=False)
    source = code_for(path)
    saving = re.findall("(?m)^#     (.*)", source)
    loading = re.search("and there: (.*)", source)[1]
    check = (
        "import pandas as pd, sys; assert not {'ranking', 'autogrd'} & set(sys.modules)\n"
        "rows = pd.DataFrame({'size': ['-2,5', '2,5'], 'day': '01.02.2024'})\n"
        "print(model.predict(rows).tolist())"
    )

    subprocess.run([sys.executable, "-c", "\n".join([source, *saving])], cwd=tmp_path, check=True)
    later = "\n".join(["import pathlib, pickle", loading, check])

    assert (
        subprocess.check_output([sys.executable, "-c", later], cwd=tmp_path) == b"[False, True]\n"
    )


@pytest.mark.parametrize(
    ("frame", "target"),
    [
        (FRAME, "y"),
        (pl.from_pandas(FRAME), "y"),
        (FRAME.set_axis([0, 1], axis=1), "1"),
        (FRAME.set_axis(["y", " y"], axis=1), "y_2"),
        (pd.DataFrame({"pet": FRAME.to_dict("records")}), "pet.y"),
    ],
)
def test_it_runs_on_the_frame_given(frame, target):
    model = run(code_for(frame, target), frame=frame)["model"]

    assert np.mean(model.predict(frame) == FRAME["y"]) > 0.9


def test_without_a_frame_it_only_builds_the_model():
    for source in (code_for(FRAME), code(LOGISTIC, None, "a model")):
        assert run(source)["model"].fit(FRAME[["size"]], FRAME["y"]).classes_.tolist() == [0, 1]


def test_it_holds_only_the_parts_that_its_table_needs():
    plain, dated = (run(code_for(f)) for f in (FRAME, FRAME.assign(day=["2024-01-31", ""] * 20)))

    assert "AsNumber" in plain and "AsDate" in dated
    assert not {"AsDate", "AsSeconds", "AsLevel", "ByTime", "find_renamed", "datetime"} & {*plain}


def test_a_users_text_cannot_become_code():
    name = "y'\nraise SystemExit  #"
    frame = FRAME.set_axis([f"{name}2", name], axis=1)
    odd = Recipe(Name("builtins", "dict")(**{"a=exit(),b": float("inf")}))

    assert run(code_for(frame, name, title="encoding: x\nexit()"), frame=frame)[
        "model"
    ].classes_.any()
    assert run(code(odd, None, ""))["model"]["model"] == {"a=exit(),b": np.inf}


def test_two_libraries_may_use_one_name():
    recipe = Recipe(Name("email.parser", "Parser")())

    model = run(code_for(FRAME, recipe=recipe))["model"]

    assert (type(model["model"]).__module__, type(model["parse"]).__module__) == (
        "email.parser",
        __name__,
    )


def test_the_modules_that_are_pasted_together_define_distinct_names():
    root = Path(ranking.__file__).parent
    cells = [
        root / f"tables/cells/{name}.py" for name in ("spelling", "numbers", "dates", "parser")
    ]
    names = Counter(
        node.targets[0].id if isinstance(node, ast.Assign) else node.name
        for path in [*cells, root / "catalogue/pipeline.py", *root.glob("catalogue/parts/*.py")]
        for node in ast.parse(path.read_text("utf-8")).body
        if hasattr(node, "name") or isinstance(getattr(node, "targets", [None])[0], ast.Name)
    )

    assert names["Parser"] == max(names.values()) == 1
