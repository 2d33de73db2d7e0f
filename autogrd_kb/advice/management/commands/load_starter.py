from argparse import ArgumentParser
from typing import Any

from autogrd_kb.accounts.management.base import UseCaseCommand
from autogrd_kb.advice.starter import include_starter, leave_out_starter


class Command(UseCaseCommand):
    help = "Load the starter pack's datasets, results and models. Loading again changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--leave-out", action="store_true", help="remove it, and do not load it at later starts"
        )

    def handle(self, leave_out: bool, **options: Any) -> str:
        if leave_out:
            leave_out_starter(None)
            return "The starter pack is left out. The models are being retrained without it."
        return "Loaded the starter pack." if include_starter(None) else "It is loaded already."
