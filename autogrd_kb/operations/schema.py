"""Bring the database's tables up to date."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection


def migrate() -> None:
    # A first start and a first command, typed in another terminal, must not both make the tables.
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call_command("migrate", verbosity=0, skip_checks=True)


def create_if_missing() -> None:
    """Let a command work before the first start. An upgrade is left to `prepare`."""
    # Sessions come last of all migrations, so their table marks a first set-up that has finished.
    if "django_session" not in connection.introspection.table_names():
        migrate()
