"""Fixtures that every test may use. A server's log is shown when its test fails."""

from contextlib import ExitStack

import pytest

from tests.harness.server import Server
from tests.harness.services import Postgres, Redis

MODES = ["embedded", pytest.param("team", marks=pytest.mark.team)]
_open_servers = []


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


def _servers(request, tmp_path_factory):
    with ExitStack() as stack:

        def make(mode="embedded", *, start=True, folder=None, **options):
            redis = None
            if mode == "team":
                options["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
                redis = stack.enter_context(Redis())
                options["REDIS_URL"] = redis.url
            server = Server(folder or tmp_path_factory.mktemp("server"), **options)
            server.redis = redis
            _open_servers.append(server)
            stack.callback(_open_servers.remove, server)
            stack.callback(server.close)
            return server.start() if start else server

        yield make


@pytest.fixture
def make_server(request, tmp_path_factory):
    """`make_server("embedded" or "team", starter=False, start=True, **environment)`."""
    yield from _servers(request, tmp_path_factory)


@pytest.fixture(scope="module")
def make_shared_server(request, tmp_path_factory):
    """The same, for a server that a module's tests share: starting one takes seconds."""
    yield from _servers(request, tmp_path_factory)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        for server in _open_servers:
            report.sections.append((f"Log of {server.url}", server.log()[-8000:]))
    return report
