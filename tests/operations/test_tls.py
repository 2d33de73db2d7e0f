"""TLS to a real Redis, and from a real nginx."""

import re
import ssl
import subprocess
import sys

import httpx
import pytest

from tests.harness.contributions import upload
from tests.harness.services import TlsProxy, TlsRedis

pytestmark = [pytest.mark.live, pytest.mark.slow, pytest.mark.team]
ASK_BROKER = """
from autogrd_kb.operations.manage import set_up_django
set_up_django()
from autogrd_kb.jobs import broker
print(broker.waiting_messages() is not None)
"""


@pytest.fixture(scope="module")
def redis():
    with TlsRedis() as service:
        yield service


def reaches_broker(server):
    command = [sys.executable, "-c", ASK_BROKER]
    return subprocess.check_output(command, env=server.environment, text=True) == "True\n"


@pytest.mark.parametrize(
    ("host", "query", "trusted", "reached"),
    [
        ("localhost", "", False, False),
        ("localhost", "", True, True),
        ("127.0.0.1", "", True, False),  # the certificate is for another name
        ("localhost", "?ssl_cert_reqs=none", False, True),
    ],
)
def test_a_certificate_of_redis_is_verified(make_server, redis, host, query, trusted, reached):
    url = f"rediss://{host}:{redis.tls_port}/0{query}"
    authority = str(redis.certificate) if trusted else ""
    server = make_server(start=False, REDIS_URL=url, AUTOGRD_REDIS_CA_FILE=authority)
    assert reaches_broker(server) is reached


def test_another_projects_broker_in_the_environment_is_ignored(make_server, redis):
    unusable = f"rediss://localhost:{redis.tls_port}/0?ssl_cert_reqs=required"
    stray = dict.fromkeys(["CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"], unusable)
    assert reaches_broker(make_server(start=False, REDIS_URL=redis.url, **stray))


@pytest.fixture(scope="module")
def proxied(make_shared_server):
    server = make_shared_server(start=False, migrated=True, AUTOGRD_LOGIN_FAILURES_ALLOWED="1")
    with TlsProxy(server.port) as proxy:
        server.environment["AUTOGRD_URL"] = proxy.url
        yield server.start_web(), proxy


def browser(proxy, address="127.0.0.1"):
    trust = ssl.create_default_context(cafile=proxy.certificate)
    transport = httpx.HTTPTransport(verify=trust, local_address=address)
    headers = {"Origin": proxy.url}
    return httpx.Client(base_url=proxy.url, transport=transport, headers=headers, timeout=240)


def log_in(client, username, password, **headers):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get("/login/").text)[1]
    form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
    return client.post("/login/", data=form, headers=headers)


def test_behind_the_proxy_cookies_are_secure_and_links_public(proxied):
    server, proxy = proxied
    with browser(proxy) as client:
        reply = log_in(client, "admin", server.admin_password)
        assert reply.status_code == 302
        assert {cookie.name: cookie.secure for cookie in client.cookies.jar} == {
            "csrftoken": True,
            "sessionid": True,
        }
        assert "max-age" in reply.headers["Strict-Transport-Security"]

        client.base_url = f"{proxy.url}/api/v1/"
        client.headers["Authorization"] = f"Bearer {server.token()}"
        upload(client), upload(client)
        # As with nginx's default, which names the server behind it.
        for host in ({}, {"Host": f"127.0.0.1:{server.port}"}):
            page = client.get("datasets/?page_size=1", headers=host).json()
            assert page["next"].startswith(f"{proxy.url}/api/v1/datasets/")


def test_behind_the_proxy_one_senders_wrong_passwords_lock_out_nobody_else(proxied):
    server, proxy = proxied
    with browser(proxy, "127.0.0.2") as careless, browser(proxy) as careful:
        log_in(careless, "nobody", "wrong", **{"X-Forwarded-For": "127.0.0.9"})
        assert server.sql("SELECT address FROM accounts_loginfailure") == [("127.0.0.2",)]
        for _ in range(5):  # 32 in all
            server.sql(
                "INSERT INTO accounts_loginfailure (username, address, created_at) "
                "SELECT username, address, created_at FROM accounts_loginfailure"
            )
        assert "Too many" in log_in(careless, "admin", server.admin_password).text
        assert log_in(careful, "admin", server.admin_password).status_code == 302
