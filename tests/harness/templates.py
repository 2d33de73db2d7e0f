"""Databases that servers start from, so that each need not migrate and load the starter pack."""

import fcntl
import shutil
from functools import cache

from tests.harness.server import Server

SQLITE_FILE = "knowledge-base.sqlite3"


def copy_sqlite_template(templates, starter, folder):
    """Each template is made once for all the processes that share the folder `templates`."""
    template = templates / f"template-{'starter' if starter else 'empty'}.sqlite3"
    with template.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            _fill(Server(template.with_suffix("")), starter)
            (template.with_suffix("") / SQLITE_FILE).rename(template)
    shutil.copy(template, folder / SQLITE_FILE)


@cache
def postgres_template(postgres, starter):
    """The name of a database to pass to `postgres.new_database`."""
    url = postgres.new_database()
    _fill(Server(postgres.folder / f"template-{starter}", DATABASE_URL=url), starter)
    return url.rpartition("/")[2]


def _fill(server, starter):
    """Not by `prepare`: each copy gets an admin and an identity of its own at its first start."""
    steps = [
        "from django.core.management import call_command",
        "from django.db import connection",
        "call_command('migrate', verbosity=0, skip_checks=True)",
        *["call_command('load_starter')"] * starter,
        "connection.close()",  # SQLite then moves its log into the file
    ]
    server.manage("shell", "-c", "; ".join(steps))
