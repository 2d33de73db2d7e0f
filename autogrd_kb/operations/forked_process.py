"""`python -m MODULE`, run in a fork of this process, so that the two share their libraries.

For Linux only: macOS's own libraries do not survive a fork.
"""

import os
import runpy
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn


class ForkedProcess:
    """It has as much of `subprocess.Popen`'s interface as the supervisor uses."""

    def __init__(
        self, name: str, command: Sequence[str], pass_fds: Sequence[int], process_group: int
    ) -> None:
        """`command` is the module and its arguments. `top` and `pgrep` show the `name`."""
        reading, writing = os.pipe()
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setpgid(0, process_group)
                _detach(writing, pass_fds)
                Path("/proc/self/comm").write_text(name)
                _run(*command)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)  # never into the parent's own code
        os.close(writing)
        self.stdout = os.fdopen(reading, errors="replace")

    def poll(self) -> int | None:
        if self.returncode is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode

    def wait(self, timeout: float = float("inf")) -> int:
        deadline = time.monotonic() + timeout
        while (code := self.poll()) is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(str(self.pid), timeout)
            time.sleep(0.02)
        return code

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def _detach(output: int, pass_fds: Sequence[int]) -> None:
    """Let go of the parent's signal handlers, terminal, locks and pipes."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    os.dup2(output, 1)
    os.dup2(output, 2)
    # Replaced and not closed: the parent's file objects live on here, and know their numbers.
    nothing = os.open(os.devnull, os.O_RDWR)
    inherited = {int(path.name) for path in Path("/proc/self/fd").iterdir()}
    for descriptor in inherited - {1, 2, nothing, *pass_fds}:
        os.dup2(nothing, descriptor, inheritable=descriptor == 0)
    sys.stdout = sys.stderr  # which is written line by line


def _run(module: str, *arguments: str) -> NoReturn:
    sys.argv = [module, *arguments]
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        os._exit(stop.code or 0)
    os._exit(0)
