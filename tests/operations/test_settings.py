from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from django.test import Client

from autogrd_kb.accounts.models import User
from autogrd_kb.operations.address import host_name, public_url
from autogrd_kb.operations.data_folder import stored_secret_key
from tests.harness.server import ROOT

# `check` opens no connection.
TEAM = {"DATABASE_URL": "postgres://autogrd@127.0.0.1/autogrd"}


@pytest.mark.parametrize("address", ["", "https://kb.example.org"])
def test_team_mode_passes_the_deployment_checks(make_server, address):
    server = make_server(start=False, AUTOGRD_URL=address, **TEAM)
    done = server.manage("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in done.stdout


def test_djangos_checks_import_every_view_but_not_scikit_learn(make_server):
    imports = make_server(start=False, PYTHONPROFILEIMPORTTIME="1").manage("check").stderr
    assert "autogrd_kb.api.endpoints.fits" in imports
    assert "sklearn" not in imports.split()


@pytest.mark.parametrize("wrong", ["AUTOGRD_URL", "DATABASE_URL"])
def test_a_malformed_address_is_named(make_server, wrong):
    done = make_server(start=False, **{wrong: "kb.example.org"}).manage("check", check=False)
    assert (done.returncode, done.stderr.split()[0]) == (2, wrong)


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("http://[FD00:0::5]:8000/", "http://[fd00::5]:8000"),
        ("http://My_KB:8000", "http://my_kb:8000"),
        ("https://kb.example.org.:443", "https://kb.example.org"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_one_can_log_in_at_any_address_that_a_browser_takes(db, settings, typed, origin):
    """The addresses are only headers here: the test client opens no connection."""
    settings.ALLOWED_HOSTS = [host_name(urlsplit(public_url(typed)).netloc)]
    settings.CSRF_TRUSTED_ORIGINS = [public_url(typed)]
    User.objects.create_user("ann", password="secret")
    headers = {"Host": urlsplit(origin).netloc, "Origin": origin}
    browser = Client(enforce_csrf_checks=True, headers=headers)
    token = browser.get("/login/").cookies["csrftoken"].value
    form = {"username": "ann", "password": "secret", "csrfmiddlewaretoken": token}
    assert browser.post("/login/", form).status_code == 302
    assert browser.get("/login/", headers={"Host": "another_name"}).status_code == 400


def test_a_folder_keeps_its_own_secret_key(tmp_path_factory):
    one, other = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("other")
    assert stored_secret_key(one) == stored_secret_key(one) != stored_secret_key(other)
    assert [path.name for path in one.iterdir()] == ["secret-key"]


def test_a_command_works_before_the_first_start(make_server):
    assert len(make_server(start=False).manage("create_token", "ann").stdout.split()) == 1


@pytest.mark.slow
def test_release_1s_folder_is_exported_as_it_is_and_upgraded_by_any_other_command(make_server):
    server, release = make_server(start=False), min((ROOT / "tests/releases/stored").iterdir())
    with ZipFile(release / "data-folder.zip") as stored:
        stored.extractall(server.folder)
    server.manage("export", server.folder / "kb.zip")
    with ZipFile(server.folder / "kb.zip") as new, ZipFile(release / "archive.zip") as old:
        assert sorted(new.namelist()) == sorted(old.namelist())
    assert "0 damaged" in server.manage("check_files").stdout
    assert server.sql("SELECT DISTINCT notes FROM datasets_dataset") == [("",)]


def test_a_command_says_so_when_the_database_is_away(make_server):
    server = make_server(start=False)
    server.environment["DATABASE_URL"] = f"postgres://autogrd@127.0.0.1:{server.port}/autogrd"
    done = server.manage("prepare", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("The database is not available.")
