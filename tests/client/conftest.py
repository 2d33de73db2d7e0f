import pytest

import autogrd
from tests.client.proxy import Proxy
from tests.harness.server import WITH_STARTER, Server


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """No test may read or overwrite the developer's own login."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("autogrd.client.credentials.user_config_path", lambda name: tmp_path / name)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One knowledge base, with the starter pack, for all of these tests."""
    with Server(tmp_path_factory.mktemp("server"), **WITH_STARTER) as running:
        yield running


@pytest.fixture
def client(server):
    with autogrd.Client(server.url, server.token(), progress=False) as connected:
        yield connected


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as running:
        yield running
