"""Tell trouble with the machinery, which passes, from a fault in the code."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

POSTGRES_DISK_FULL = "53100"


def is_disk_full(error: BaseException) -> bool:
    driver_error = error.__cause__
    return (
        (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(driver_error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(driver_error, "pgcode", None) == POSTGRES_DISK_FULL
    )


def is_database_away(error: BaseException) -> bool:
    return isinstance(error, OperationalError | InterfaceError)
