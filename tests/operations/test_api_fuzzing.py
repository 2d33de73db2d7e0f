import subprocess

import pytest

from tests.harness.contributions import seed_knowledge
from tests.harness.fixtures import MODES

pytestmark = [pytest.mark.live, pytest.mark.slow]
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Most of the coverage phase's requests are invalid on purpose, and never reach the database.
PHASES = {"embedded": "fuzzing", "team": "coverage,fuzzing"}


@pytest.mark.parametrize("mode", MODES)
def test_schemathesis_finds_no_server_error_and_no_breach_of_the_schema(
    make_server, mode, tmp_path
):
    server = make_server(mode)
    seed_knowledge(server)
    # Workers would spend minutes on the fits and evaluations that these requests queue.
    server.stop()
    server.start_web()
    # Most of the time an id is one that exists, so that requests get past the 404.
    (tmp_path / "schemathesis.toml").write_text(
        "[dictionaries.ids]\nvalues = [1, 2, 3]\n[parameters]\n"
        '"path.id" = { dictionary = "ids", probability = 0.7 }\n'
    )
    command = [
        *("schemathesis", "run", f"{server.url}/api/v1/schema/", "--no-color"),
        *("--header", f"Authorization: Bearer {server.token('admin')}"),
        *("--checks", CHECKS, "--phases", PHASES[mode], "--exclude-method", "DELETE"),
        *("--max-examples", "8", "--generation-deterministic", "--suppress-health-check", "all"),
        *("--request-timeout", "120", "--max-redirects", "0"),
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=server.environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout[-12_000:] + done.stderr
