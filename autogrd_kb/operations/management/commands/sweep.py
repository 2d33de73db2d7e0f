import signal
import threading
from typing import Any

from django.core.management.base import BaseCommand

from autogrd_kb.operations.sweeper import sweep_until


class Command(BaseCommand):
    help = "Run the sweeper: it sends due jobs, requeues those of dead workers, and prunes."

    def handle(self, *args: Any, **options: Any) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        sweep_until(stop)
