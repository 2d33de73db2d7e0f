from importlib import import_module

from django.apps import AppConfig


class FitsConfig(AppConfig):
    name = "autogrd_kb.fits"

    def ready(self) -> None:
        import_module(f"{self.name}.signals")  # which connects its receiver
