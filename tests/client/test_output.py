"""A model is not lost when its file cannot be written."""

import errno
import io
import resource
import tempfile

import pytest
from click.testing import CliRunner

import autogrd
from autogrd import cli
from autogrd.cli.output import save_model
from tests.client.tables import TARGET, patients


@pytest.fixture(scope="module")
def model():
    return autogrd.fit(patients(), target=TARGET, budget=1e-9, progress=False)


def test_a_full_disk_names_the_file_and_leaves_the_old_one(model, tmp_path):
    (path := tmp_path / "churn.autogrd").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"churn\.autogrd") as caught:
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(path))
    assert [each.read_text() for each in tmp_path.glob("churn*")] == ["old"]


def test_a_script_is_told_where_the_model_is_kept(model, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(FileNotFoundError):
        save_model(model, tmp_path / "gone" / "churn.autogrd")

    [copy] = tmp_path.glob("autogrd-*/churn.autogrd")
    assert f"kept as {copy}" in capsys.readouterr().err
    assert autogrd.load(copy).score == model.score


def test_a_person_is_asked_for_another_path(model, tmp_path, monkeypatch):
    typed = io.StringIO(f"{tmp_path / 'other'}\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)

    assert save_model(model, tmp_path / "gone" / "churn.autogrd") == tmp_path / "other"
    assert (tmp_path / "other").exists()


@pytest.mark.parametrize("output", ["gone/model", "file/model", "m" * 300])
def test_the_output_is_checked_before_the_table_is_read(output, tmp_path):
    (tmp_path / "file").touch()
    asked = ["fit", "absent.csv", "--target", "y", "--output", str(tmp_path / output)]

    assert "cannot be written" in CliRunner().invoke(cli.autogrd, asked).stderr
