"""In transaction mode, each of a connection's transactions may run on another server connection."""

import csv
from contextlib import closing

import httpx
import psycopg2
import pytest

from tests.harness.services import PgBouncer

pytestmark = [pytest.mark.live, pytest.mark.team, pytest.mark.slow]
JOBS = 5_000
LOG_IN = """
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("ada"))
Job.objects.bulk_create(Job(kind="profile", state="done") for _ in range({jobs}))
print(client.session.session_key)
"""


def test_an_export_is_whole(make_server, postgres):
    with PgBouncer(postgres) as pooler:
        url = postgres.new_database().replace(f":{postgres.port}/", f":{pooler.port}/")
        # Two open transactions leave two server connections, which then take turns.
        with closing(psycopg2.connect(url)) as one, closing(psycopg2.connect(url)) as other:
            for connection in (one, other):
                connection.cursor().execute("SELECT 1")
            one.commit()
            other.commit()
        server = make_server(start=False, DATABASE_URL=url)
        server.manage("prepare")
        session = server.manage("shell", "-c", LOG_IN.format(jobs=JOBS)).stdout.split()[-1]
        server.spawn_web()
        server.wait_until_ready("/healthz")
        cookies = {"sessionid": session}
        with httpx.Client(cookies=cookies, timeout=120, trust_env=False) as browser:
            lines = browser.get(f"{server.url}/jobs/?csv=jobs").text.splitlines()
    assert [int(row[0]) for row in csv.reader(lines[1:])] == list(range(JOBS, 0, -1))
