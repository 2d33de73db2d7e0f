"""The entry point of `manage.py` and `autogrd manage`."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import django
from django.core.management import execute_from_command_line, get_commands

from autogrd_kb.jobs.outages import describe_outage
from ranking.vocabulary.errors import InputError

# These see to the tables and the files' owner themselves, or must be quick.
_UNPREPARED = {"prepare", "adopt_files", "alive", "sweep"}


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "autogrd_kb.settings"
    django.setup()


def main(argv: Sequence[str]) -> None:
    """Run one command. `argv` starts with the command's name."""
    with plain_errors(traceback="--traceback" in argv):
        set_up_django()
        is_ours = bool(argv) and get_commands().get(argv[0], "").startswith("autogrd_kb.")
        if is_ours and argv[0] not in _UNPREPARED and not {"-h", "--help"} & set(argv):
            from autogrd_kb.operations.schema import get_ready_for_command  # it imports models

            get_ready_for_command(upgrade=argv[0] != "export")  # a backup keeps its release's form
        # Django's checks import every view, which takes longer than most commands.
        options = ["--skip-checks"] if is_ours else []
        execute_from_command_line(["autogrd manage", *argv[:1], *options, *argv[1:]])


@contextmanager
def plain_errors(*, traceback: bool = False) -> Iterator[None]:
    """End the process with one line for bad input or an outage."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if traceback or not (outage := describe_outage(error)):
            raise
        sys.exit(f"{outage.message} ({str(error).strip()})")
