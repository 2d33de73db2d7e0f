from typing import Any

from django.core.management.base import BaseCommand

from autogrd_kb.operations.sweeper import sweep_until_stopped


class Command(BaseCommand):
    help = "Run the sweeper: it sends due jobs, requeues those of dead workers, and prunes."
    requires_system_checks: list[str] = []  # they import every view, and with them the science

    def handle(self, *args: Any, **options: Any) -> None:
        sweep_until_stopped()
