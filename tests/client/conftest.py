import pytest

import autogrd
from tests.client.proxy import Proxy
from tests.harness.server import WITH_STARTER


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """No test may read or overwrite the developer's own login."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("autogrd.client.credentials.user_config_path", lambda name: tmp_path / name)


@pytest.fixture(scope="session")
def server(make_session_server):
    """One knowledge base, with the starter pack, for all of these tests."""
    return make_session_server(**WITH_STARTER)


@pytest.fixture
def client(server):
    with autogrd.Client(server.url, server.token(), progress=False) as connected:
        yield connected


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as running:
        yield running
