from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from autogrd_kb.jobs import presence


class Command(BaseCommand):
    help = "Fail unless a worker of this queue, or a sweeper, is alive on this machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("duty", choices=presence.DUTIES)

    def handle(self, *args: Any, duty: str, **options: Any) -> None:
        if not presence.is_alive_here(duty):
            raise CommandError(f"No {duty} process on this machine has been heard from lately.")
