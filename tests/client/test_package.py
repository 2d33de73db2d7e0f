"""What a user installs: it must work in an empty folder, with the checkout out of reach."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest

import autogrd
from tests.client.tables import TARGET, patients
from tests.harness.server import ROOT, WITH_STARTER, Server

pytestmark = [pytest.mark.slow, pytest.mark.live]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_of(source, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return wheel_of(ROOT, tmp_path_factory.mktemp("wheel"))


def test_a_git_url_gives_the_same_small_package_as_the_checkout(wheel, tmp_path):
    """It fails while a new file of the package is not committed."""
    with ZipFile(wheel) as ours, ZipFile(wheel_of(f"git+{ROOT.as_uri()}", tmp_path)) as cloned:
        assert set(ours.namelist()) == set(cloned.namelist())
    assert wheel.stat().st_size < 20 * 2**20


def test_the_wheel_holds_every_template_static_file_and_starter_model(wheel):
    tracked = run("git", "ls-files", "autogrd", "autogrd_kb", "ranking", "workers", cwd=ROOT)
    with ZipFile(wheel) as packed:
        assert set(tracked.split()) <= set(packed.namelist())


def test_an_installed_package_recommends_fits_and_serves(wheel, tmp_path):
    venv.create(home := tmp_path / "venv")
    python, packages = home / "bin/python", next(home.glob("lib/*/site-packages"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    # The dependencies are borrowed. Their folder's own .pth files, which lead here, are not read.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (empty := tmp_path / "empty").mkdir()
    path = f"{home / 'bin'}:{Path(shutil.which('sh')).parent}"
    server = Server(tmp_path / "data", **WITH_STARTER, PATH=path, PYTHONPATH="")
    outside = {"cwd": empty, "env": server.environment}

    where = run(python, "-c", "import autogrd, ranking; print(ranking.__file__)", **outside)
    assert Path(where).is_relative_to(packages)
    assert (packages / "autogrd/py.typed").exists()
    patients().to_csv(empty / "patients.csv", index=False)
    command = ("recommend", "patients.csv", "--target", TARGET, "--verify", "1", "--json")
    assert json.loads(run("autogrd", *command, **outside))["protocol"]
    fit = ("fit", "patients.csv", "--target", TARGET, "--output", "model", "--budget", "10")
    run("autogrd", *fit, **outside)
    assert len(run("autogrd", "predict", "model", "patients.csv", **outside).splitlines()) == 121

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(empty)
        with server:
            token = run("autogrd", "manage", "create_token", "ann", **outside).strip()
            client = autogrd.Client(server.url, token)
            assert len(client.recommend(client.add_dataset(patients(), TARGET)).table) > 10
            page = httpx.get(f"{server.url}/login/").raise_for_status().text
            assert (files := re.findall(r'"(/static/[^"]+)"', page))
            assert all(httpx.get(server.url + file).is_success for file in files)
