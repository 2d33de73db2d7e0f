"""The entry point of `manage.py` and `autogrd manage`."""

import os
from collections.abc import Sequence

from django.core.management import execute_from_command_line


def main(argv: Sequence[str]) -> None:
    """Run one command. `argv` starts with the command's name."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "autogrd_kb.settings"
    execute_from_command_line(["autogrd manage", *argv])
