"""Stop waiting for a PostgreSQL server that has frozen.

libpq has no timeout for a reply, and `statement_timeout` is kept by the very server that hangs.
A fixed one would also end honest waits, for a lock or a migration. So a silent connection asks
whether the server still greets a new one.
"""

import select
from typing import Any

import psycopg2
from django.db import connection
from psycopg2 import extensions

TIMEOUT_SECONDS = 3
_CONNECTED = 0  # CONNECTION_OK in libpq
_EVENTS = {extensions.POLL_READ: select.POLLIN, extensions.POLL_WRITE: select.POLLOUT}


class DatabaseTimeout(psycopg2.OperationalError):
    pass


def wait_while_alive(link: Any) -> None:
    """psycopg2's wait callback."""
    while (state := link.poll()) != extensions.POLL_OK:
        poller = select.poll()
        poller.register(link.fileno(), _EVENTS[state])
        connecting = link.info.status != _CONNECTED
        seconds = connection.settings_dict["OPTIONS"]["connect_timeout"]
        while not poller.poll(1000 * (float(seconds) if connecting else TIMEOUT_SECONDS)):
            if connecting or not _server_answers():
                raise DatabaseTimeout("The database server does not answer.")


def _server_answers() -> bool:
    try:
        psycopg2.connect(**connection.get_connection_params()).close()
    except psycopg2.OperationalError as refusal:  # "too many clients" is an answer too
        return not isinstance(refusal, DatabaseTimeout)
    return True
