from typing import Any

from django.core.management.base import BaseCommand

from autogrd_kb.operations.preparation import prepare
from autogrd_kb.operations.schema import migrate


class Command(BaseCommand):
    help = (
        "Get ready to serve, at the first start and after each upgrade: migrate, load the "
        "starter pack and make the first admin. Running it again changes nothing."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        prepare(self.stdout.write)
