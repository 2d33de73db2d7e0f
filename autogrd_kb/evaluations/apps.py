from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class EvaluationsConfig(AppConfig):
    name = "autogrd_kb.evaluations"

    def ready(self) -> None:
        # Like Django's permissions, built-in records follow the code and need no migration.
        post_migrate.connect(_seed, sender=self)


def _seed(**kwargs: Any) -> None:
    # Models cannot be imported while apps load.
    from autogrd_kb.evaluations.seeding import seed_if_migrated

    seed_if_migrated()
