import json
import re
import socket
import stat

import pytest

from tests.harness.contributions import results_for, seed_knowledge, table_csv
from tests.harness.processes import family_of, is_alive, kill_all, wait_until

pytestmark = [pytest.mark.live, pytest.mark.slow]


def run_serve(server, port):
    child = server.spawn("autogrd", "serve", "--port", str(port))
    return child.process.wait(120)


@pytest.fixture(scope="module")
def server(make_shared_server):
    return make_shared_server(migrated=False, AUTOGRD_ADMIN_PASSWORD="", AUTOGRD_THREADS="4")


def test_the_first_start_prints_the_address_and_a_password_that_works(server):
    wait_until(lambda: f"running at {server.url}" in server.log())
    (password,) = re.findall(r"Password: (\S+)", server.log())
    check = f"print(User.objects.get(username='admin', role='admin').check_password('{password}'))"
    assert server.manage("shell", "-v0", "-c", check).stdout == "True\n"
    assert stat.S_IMODE((server.folder / "secret-key").stat().st_mode) == 0o600


def test_static_files_need_no_collecting(server):
    assert server.probe("/static/admin/css/base.css").status_code == 200


def test_a_jobs_log_lines_name_the_request_that_caused_it(server):
    server.api().headers["X-Request-ID"] = "from-the-proxy"
    seed_knowledge(server, datasets=1)

    def done():
        lines = (server.folder / "server.log").read_text().splitlines()
        records = [json.loads(line) for line in lines if '"Job done."' in line]
        return [record for record in records if record["kind"] == "profile"]

    (record,) = wait_until(done)
    ((job,),) = server.sql("SELECT id FROM jobs_job WHERE kind = 'profile'")
    assert (record["request_id"], record["job_id"]) == ("from-the-proxy", job)


def test_a_chunked_body_is_read_like_any_other(server):
    api = server.api()
    form = api.build_request(
        "POST", "datasets/", files={"file": table_csv(99)}, data={"target": "label"}
    )
    headers = {"Content-Type": form.headers["Content-Type"]}
    added = api.post("datasets/", content=iter([form.read()]), headers=headers)
    assert added.request.headers["Transfer-Encoding"] == "chunked"
    body = json.dumps(results_for(added.json()["id"])).encode()
    headers = {"Content-Type": "application/json"}
    reply = api.post("evaluations/", content=iter([body[:9], body[9:]]), headers=headers)
    assert reply.json()["created"] == 4


def test_a_workers_processes_share_its_cores(server):
    wait_until(lambda: len(server.pool()) == 2, "the compilers to end", seconds=120)
    wait_until(lambda: "The main worker is ready: 2 processes of 2 threads." in server.log())


def test_a_second_server_on_the_same_folder_is_refused(server):
    assert run_serve(server, 0) == 2
    wait_until(lambda: "already running" in server.log())


def test_a_port_in_use_is_reported_plainly(make_server):
    server = make_server(start=False)
    with socket.create_server(("127.0.0.1", server.port)):
        assert run_serve(server, server.port) == 2
    wait_until(lambda: "Choose another --port" in server.log())


def test_a_killed_web_server_is_restarted(server):
    kill_all([server.process("web server")])
    wait_until(lambda: "The web server stopped" in server.log())
    server.wait_until_ready()
    assert server.api().get("metrics/").status_code == 200


def test_killing_the_supervisor_leaves_no_orphan(server):
    supervisor, *others = family_of(server.serving.process.pid)
    supervisor.kill()
    wait_until(lambda: not any(map(is_alive, others)), "the other processes to end")
    server.start()
    assert server.log().count("Password:") == 1


def test_ctrl_c_stops_everything(server):
    processes = family_of(server.serving.process.pid)
    assert server.stop() == 0
    wait_until(lambda: not any(map(is_alive, processes)), "every process to end")
    assert "Traceback" not in server.log()
