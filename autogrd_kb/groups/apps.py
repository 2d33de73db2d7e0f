from importlib import import_module

from django.apps import AppConfig


class GroupsConfig(AppConfig):
    name = "autogrd_kb.groups"

    def ready(self) -> None:
        import_module(f"{self.name}.watch")  # which connects its receivers
