"""Bring the database's tables up to date."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection


def migrate(*, only_if_new: bool = False) -> None:
    """With `only_if_new` a command works before the first start, and still upgrades nothing."""
    # A first start and a first command, typed in another terminal, must not both make the tables.
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Sessions come last of all migrations, so their table marks a set-up that finished.
        if not only_if_new or "django_session" not in connection.introspection.table_names():
            call_command("migrate", verbosity=0, skip_checks=True)
