"""A process with all that it has started, to be measured and ended as one.

It is not a process group: Windows has none, and the server's supervisor relies on its own.
"""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_SCAN_SECONDS = 0.5  # finding descendants reads the whole process table


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        # Remembered, since a process whose parent has died can no longer be found from the root.
        self._descendants: set[psutil.Process] = set()
        self._scanned = time.monotonic()

    def cpu_seconds(self) -> float:
        """With that of the descendants which have ended."""
        return self._total(lambda process: sum(process.cpu_times()[:4]))

    def memory_bytes(self) -> float:
        return self._total(lambda process: process.memory_info().rss)

    def kill_descendants(self) -> None:
        """Each is suspended first, so that it starts no other before it is killed."""
        suspended: set[psutil.Process] = set()
        while found := self._scan() - suspended:
            for process in found:
                with suppress(psutil.Error):
                    process.suspend()
            suspended |= found
        for process in suspended:
            with suppress(psutil.Error):
                process.kill()

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._root.suspend()
        self.kill_descendants()
        with suppress(psutil.Error):
            self._root.kill()

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        if time.monotonic() > self._scanned + _SCAN_SECONDS:
            self._scan()
        total = 0.0
        for process in (self._root, *self._descendants):
            with suppress(psutil.Error):
                total += measure(process)
        return total

    def _scan(self) -> set[psutil.Process]:
        found = {process for process in self._descendants if process.is_running()}
        with suppress(psutil.Error):
            found.update(self._root.children(recursive=True))
        self._descendants, self._scanned = found, time.monotonic()
        return found
