from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest

import autogrd
from autogrd.client.connection import Connection
from autogrd.client.credentials import Credentials, find_credentials, login_file, save
from tests.client.proxy import CUT_SHORT, STALL, Proxy, reply
from tests.harness.processes import free_port

JOB = {"id": 1, "kind": "profile", "state": "done", "stage": "", "progress": 1, "error": ""}
JOB |= {"dataset": 3, "created_at": "2026-01-01T00:00:00Z", "added_by_a_newer_server": True}
NO_JOBS = reply(200, {"results": [], "next": None})


@pytest.fixture
def scripted():
    with Proxy() as running:
        yield running


@pytest.fixture
def client(scripted):
    with autogrd.Client(scripted.url, "secret", progress=False) as connected:
        yield connected


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("httpx_retries.retry.time", SimpleNamespace(sleep=taken.append))
    return taken


def test_passing_failures_are_retried_after_ever_longer_pauses(scripted, client, pauses):
    scripted.script = [reply(status, b"<html>") for status in (502, 503, 504, 429)] + [NO_JOBS]
    assert client.jobs() == []
    assert all(0.25 * 2**n <= pause <= 0.5 * 2**n for n, pause in enumerate(pauses))
    assert len(pauses) == 4


def test_retry_after_is_honoured_in_seconds_and_as_a_date(scripted, client, pauses):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    scripted.script = [reply(429, {}, Retry_After=when) for when in ("7", later, "soon")]
    scripted.script.append(NO_JOBS)
    client.jobs()
    assert pauses[0] == 7
    assert 60 < pauses[1] <= 100
    assert pauses[2] <= 2


def test_a_very_long_retry_after_is_not_waited_for(scripted, client, pauses):
    scripted.script = [reply(429, {"detail": "Come back tomorrow."}, Retry_After="86400")]
    with pytest.raises(autogrd.RateLimited, match="tomorrow"):
        client.jobs()
    assert not pauses


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (400, autogrd.Refused),
        (401, autogrd.AuthenticationError),
        (403, autogrd.Forbidden),
        (404, autogrd.NotFound),
        (409, autogrd.NotReady),
        (500, autogrd.ServerError),
    ],
)
def test_a_refusal_is_a_typed_error_with_the_servers_words(scripted, client, status, error):
    scripted.script = [reply(status, {"code": "no", "detail": "Not so.", "errors": [{"row": 2}]})]
    with pytest.raises(error) as raised:
        client.jobs()
    found = raised.value
    assert (str(found), found.status_code, found.errors) == ("Not so.", status, [{"row": 2}])
    assert len(scripted.requests) == 1


@pytest.mark.parametrize("answer", [reply(200, b"<html>"), reply(404, b"<html>"), reply(404, [])])
def test_another_kind_of_server_is_named_as_such(scripted, client, answer):
    scripted.script = [answer]
    with pytest.raises(autogrd.ServerError, match="check that an AutoGRD KB is running"):
        client.jobs()


def test_a_redirect_is_reported_and_the_token_does_not_follow_it(scripted, client):
    scripted.script = [reply(301, b"", Location=f"{scripted.url}/moved/api/v1/jobs/")]
    with pytest.raises(autogrd.ServerError, match=f"use the address {scripted.url}/moved instead"):
        client.jobs()
    assert len(scripted.requests) == 1


def test_a_silent_server_times_out(scripted, pauses):
    scripted.script = [STALL, STALL]
    with pytest.raises(autogrd.Unreachable, match="timed out"):
        autogrd.Client(scripted.url, "secret", timeout=0.2, retries=1).jobs()
    assert len(pauses) == 1


def test_a_closed_port_is_unreachable():
    with pytest.raises(autogrd.Unreachable, match=r"\(Connection refused\)"):
        autogrd.Client(f"http://127.0.0.1:{free_port()}", "secret").jobs()


def test_pages_are_followed_on_the_clients_own_address(scripted, client):
    behind_the_proxy = f"{scripted.url}/inner/jobs/?page=2&state=done"
    scripted.script = [
        reply(200, {"results": [JOB], "next": behind_the_proxy}),
        reply(200, {"results": [JOB | {"id": 2}], "next": None}),
    ]
    assert [job.id for job in client.jobs(state="done")] == [1, 2]
    assert scripted.requests[1].path == "/api/v1/jobs/?page=2&state=done"


def test_a_record_that_is_pushed_to_the_next_page_is_listed_once(scripted, client):
    scripted.script = [
        reply(200, {"results": [JOB | {"id": n} for n in ids], "next": link})
        for ids, link in (((9, 8), "?page=2"), ((8, 7), None))
    ]
    assert [job.id for job in client.jobs()] == [9, 8, 7]


def test_a_delete_that_succeeded_behind_a_gateways_timeout_has_succeeded(scripted, client):
    gone = reply(404, {"detail": "There is no such dataset."})
    scripted.script = [reply(200, {"id": 3}), reply(504, b""), gone, gone]
    client.delete_dataset(3)
    with pytest.raises(autogrd.NotFound):
        client.delete_dataset(3)


def test_a_reply_or_a_download_that_is_cut_short_is_fetched_again(scripted, client, tmp_path):
    scripted.script = [CUT_SHORT, NO_JOBS, CUT_SHORT, reply(200, b"a,b")]
    assert client.jobs() == []
    Connection(Credentials(scripted.url, "secret")).download("file/", tmp_path / "table")
    assert (tmp_path / "table").read_bytes() == b"a,b"


def test_a_retried_upload_sends_the_whole_file_again(scripted, client, tmp_path):
    (file := tmp_path / "table.csv").write_text("a,b\n1,2\n")
    scripted.script = [reply(503, b""), reply(400, {"detail": "Too few rows."})]
    with pytest.raises(autogrd.Refused):
        client.add_dataset(file, "b")
    assert [b"a,b\n1,2\n" in request.body for request in scripted.requests] == [True, True]


def test_waiting_reports_each_stage_once(scripted, capsys):
    stages = [("queued", ""), ("running", "embedding"), ("running", "embedding"), ("done", "")]
    scripted.script = [reply(200, JOB | {"state": state, "stage": at}) for state, at in stages]
    assert autogrd.Client(scripted.url, "secret").wait(1).state == "done"
    out, err = capsys.readouterr()
    assert (out, err.count("Job 1: queued"), err.count("Job 1: embedding")) == ("", 1, 1)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"state": "failed", "error": "Out of memory."}, autogrd.JobFailed, "Out of memory"),
        ({"state": "cancelled"}, autogrd.JobFailed, "was cancelled"),
        ({"state": "queued"}, autogrd.WaitTimeout, "still queued"),
    ],
)
def test_a_wait_that_does_not_end_well_says_why(scripted, change, error, message):
    scripted.script = [reply(200, JOB | change)]
    with pytest.raises(error, match=message):
        autogrd.Client(scripted.url, "secret", wait_timeout=0).wait(1)


def test_arguments_come_before_the_environment_and_that_before_the_login(monkeypatch):
    save(Credentials("http://127.0.0.1:1", "saved"))
    assert find_credentials() == Credentials("http://127.0.0.1:1", "saved")
    monkeypatch.setenv("AUTOGRD_URL", "http://127.0.0.1:2/api/v1/")
    monkeypatch.setenv("AUTOGRD_TOKEN", "exported\n")
    assert find_credentials() == Credentials("http://127.0.0.1:2", "exported")
    assert find_credentials("http://127.0.0.1:3/", "given") == Credentials(
        "http://127.0.0.1:3", "given"
    )


def test_a_saved_token_is_private_and_goes_to_its_own_server_only():
    save(Credentials("http://127.0.0.1:1", "saved"))
    assert login_file().stat().st_mode & 0o777 == 0o600
    with pytest.raises(autogrd.AuthenticationError, match="no token for"):
        find_credentials("http://127.0.0.1:2")


@pytest.mark.parametrize("url", [None, "localhost:8000", "http://", "http://127.0.0.1:99999"])
def test_a_missing_or_malformed_address_is_refused(url):
    with pytest.raises(autogrd.InputError, match=r"No server is set|not an address"):
        autogrd.Client(url, "secret")
