"""The code to review: it imports our parts, and builds the model that the standalone code does."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from autogrd import parts
from ranking.catalogue.libraries import OWN_PARTS
from ranking.catalogue.short_snippet import short_snippet
from tests.ranking.fitting.fits import customers, model

RELEASED = sorted(Path(__file__).parents[2].glob("releases/stored/*/models/*.autogrd"))


def built(code, frame):
    exec(code, names := {"frame": frame})
    return names["model"]


def test_it_fits_on_a_screen_and_builds_the_same_model_with_its_threshold():
    frame = customers().rename(columns={"noise": "it's\n# odd"})
    fitted = model(frame, "left", "log_loss", ["lightgbm-smooth", "logistic-ridge"])
    fitted.threshold = 0.1
    code, new = fitted.code(standalone=False), frame[:50]
    assert len(code.splitlines()) < 45 < len(fitted.code().splitlines())
    assert "autogrd" not in fitted.code() and "class " not in code
    again = built(code, frame)
    assert again.predict_proba(new) == pytest.approx(fitted.predict_proba(new))
    assert (again.predict(new) == fitted.predict(new)).all()


@pytest.mark.parametrize("standalone", [True, False])
def test_the_code_reads_weights_as_they_are_written(standalone):
    frame = customers(100).assign(share=[f"{n % 9 + 1}0%" for n in range(100)])
    fitted = model(frame, "spend", "rmse", ["ridge-tuned"], sample_weight="share")
    again = built(fitted.code(standalone), frame)
    assert np.allclose(again.predict(frame), fitted.predict(frame))


@pytest.mark.parametrize("labels", [(1, 2, "3+"), (0.5, True, "high"), (1, "1", 2)])
def test_the_code_takes_a_target_that_mixes_numbers_and_text(labels):
    frame = customers(90)[["tenure"]]
    frame["y"] = [labels[(x > -0.4) + (x > 0.4)] for x in frame.tenure]
    fitted = model(frame, "y", "log_loss", ["logistic-ridge"])
    assert built(fitted.code(), frame).predict(frame).tolist() == fitted.predict(frame).tolist()


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_file_has_short_code_too(path):
    with zipfile.ZipFile(path) as file:
        code = short_snippet(json.loads(file.read("model.json"))["code"])
    exec(code[: code.index("\nmodel = ")], names := {})
    assert names["model_step"].members


def test_every_part_that_a_recipe_may_name_can_be_imported():
    names = {part.name for part in OWN_PARTS if "cat_boosting" not in part.module}
    assert names <= set(parts.__all__)
