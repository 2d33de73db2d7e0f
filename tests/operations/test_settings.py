import pytest

from autogrd_kb.operations.data_folder import stored_secret_key

# `check` opens no connection.
TEAM = {"DATABASE_URL": "postgres://autogrd@127.0.0.1/autogrd"}


@pytest.mark.parametrize("address", ["", "https://kb.example.org"])
def test_team_mode_passes_the_deployment_checks(make_server, address):
    server = make_server(start=False, AUTOGRD_URL=address, **TEAM)
    done = server.manage("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in done.stdout


@pytest.mark.parametrize("wrong", ["AUTOGRD_URL", "DATABASE_URL"])
def test_a_malformed_address_is_named(make_server, wrong):
    done = make_server(start=False, **{wrong: "kb.example.org"}).manage("check", check=False)
    assert (done.returncode, done.stderr.split()[0]) == (2, wrong)


def test_a_folder_keeps_its_own_secret_key(tmp_path_factory):
    one, other = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("other")
    assert stored_secret_key(one) == stored_secret_key(one) != stored_secret_key(other)
    assert [path.name for path in one.iterdir()] == ["secret-key"]


def test_a_command_works_before_the_first_start(make_server):
    assert len(make_server(start=False).manage("create_token", "ann").stdout.split()) == 1


def test_a_command_says_so_when_the_database_is_away(make_server):
    server = make_server(start=False)
    server.environment["DATABASE_URL"] = f"postgres://autogrd@127.0.0.1:{server.port}/autogrd"
    done = server.manage("prepare", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("The database is not available.")
