import pytest

from tests.faults.scene import Scene
from tests.harness.fixtures import MODES


@pytest.fixture(scope="module", params=MODES)
def shared_scene(request, make_shared_server, tmp_path_factory):
    scene = Scene(make_shared_server, request.param, tmp_path_factory.mktemp("traps"))
    yield scene
    scene.server.close()


@pytest.fixture
def scene(shared_scene):
    shared_scene.reset()
    return shared_scene
