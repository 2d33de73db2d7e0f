"""Fixtures that every test may use. A server's log is shown when its test fails."""

from contextlib import ExitStack

import pytest

from tests.harness.server import Server
from tests.harness.services import Postgres, Redis
from tests.harness.templates import copy_sqlite_template, postgres_template

MODES = ["embedded", pytest.param("team", marks=pytest.mark.team)]
_SERVER_FIXTURES = {"make_server", "make_shared_server", "make_session_server"}
_open_servers = []


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


def _folder_of_run(request, tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own  # under pytest-xdist


def _servers(request, tmp_path_factory):
    with ExitStack() as stack:

        def make(mode="embedded", *, start=True, migrated=None, starter=False, **options):
            migrated = start if migrated is None else migrated
            folder, redis = tmp_path_factory.mktemp("server"), None
            if mode == "team":
                postgres = request.getfixturevalue("postgres")
                template = [postgres_template(postgres, starter)] if migrated else []
                options["DATABASE_URL"] = postgres.new_database(*template)
                redis = stack.enter_context(Redis())
                options["REDIS_URL"] = redis.url
            elif migrated:
                copy_sqlite_template(_folder_of_run(request, tmp_path_factory), starter, folder)
            server = Server(folder, starter=starter, **options)
            server.redis = redis
            _open_servers.append(server)
            stack.callback(_open_servers.remove, server)
            stack.callback(server.close)
            return server.start() if start else server

        yield make


@pytest.fixture
def make_server(request, tmp_path_factory):
    """`make_server("embedded" or "team", starter=False, start=True, **environment)`.

    A server that is started gets a migrated database, and any other only with `migrated=True`.
    """
    yield from _servers(request, tmp_path_factory)


@pytest.fixture(scope="module")
def make_shared_server(request, tmp_path_factory):
    """The same, for a server that a module's tests share: starting one takes seconds."""
    yield from _servers(request, tmp_path_factory)


@pytest.fixture(scope="session")
def make_session_server(request, tmp_path_factory):
    yield from _servers(request, tmp_path_factory)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if _SERVER_FIXTURES.intersection(item.fixturenames):
            item.add_marker("live")
        marks = {mark.name for mark in item.iter_markers()}
        has_database = "db" in item.fixturenames or "django_db" in marks
        is_release = item.nodeid.startswith("tests/releases/")  # PostgreSQL has live ones there
        if has_database and not is_release and marks.isdisjoint({"live", "team", "browser"}):
            item.add_marker("any_database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        for server in _open_servers:
            report.sections.append((f"Log of {server.url}", server.log()[-8000:]))
    return report
