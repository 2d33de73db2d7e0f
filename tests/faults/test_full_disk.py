"""The data folder is a small tmpfs, in a mount namespace of the server's own, and it fills up."""

import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness.contributions import results_for, status_of, table_csv, upload
from tests.harness.processes import program, wait_until

pytestmark = [pytest.mark.live, pytest.mark.slow]


@pytest.fixture
def server(make_server, tmp_path):
    private = [program("unshare"), "--user", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system allows no private mounts")
    server = make_server(start=False, migrated=True, AUTOGRD_RETRAIN_DELAY_SECONDS="600")
    server.token()
    small = shlex.quote(str(tmp_path))
    script = (
        f'mount -t tmpfs -o size=16m tmpfs {small} && cp -R "$AUTOGRD_DATA_DIR"/. {small} && '
        f"AUTOGRD_DATA_DIR={small} exec autogrd serve --port {server.port}"
    )
    server.serving = server.spawn(*private, "sh", "-c", script)
    server.wait_until_ready()
    server.folder = Path(f"/proc/{server.serving.process.pid}/root{tmp_path}")
    return server


def test_a_full_disk_gives_a_clear_error_and_no_half_written_record(server):
    api = server.api()
    dataset = upload(api)
    wait_until(lambda: status_of(api, dataset) == "ready")
    ballast = server.folder / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as filling:
        for _ in range(32):
            filling.write(bytes(1 << 20))

    # More than the space that SQLite already holds in its log.
    results = [each for _ in range(5_000) for each in results_for(dataset)]
    for reply in (
        api.post("datasets/", files={"file": table_csv(0)}, data={"target": "label"}),
        api.post("evaluations/", json=results),
    ):
        assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
    assert api.get("datasets/").json()["count"] == 1
    assert api.get("evaluations/").json()["count"] == 0
    assert len(list((server.folder / "files" / "datasets").iterdir())) == 1

    ballast.unlink()
    assert api.post("evaluations/", json=results[:4]).is_success
    later = upload(api)
    wait_until(lambda: status_of(api, later) == "ready")
