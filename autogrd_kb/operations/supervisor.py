"""Keep a few processes running, and leave none behind."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from autogrd_kb.operations.forked_process import ForkedProcess

# -P keeps a file in the user's current folder, such as workers.py, from shadowing a module.
PYTHON = (sys.executable, "-P", "-m")
STOP_SECONDS = 12
LONGEST_PAUSE_SECONDS = 30


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    pass_fds: Sequence[int] = ()
    environment: Mapping[str, str] | None = None
    forked: bool = False  # its command starts with `PYTHON`, and a fork of this process runs it

    def start(self, process_group: int) -> subprocess.Popen[str] | ForkedProcess:
        if self.forked:
            module = self.command[len(PYTHON) :]
            return ForkedProcess(self.name, module, self.pass_fds, process_group)
        return subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=self.pass_fds,
            process_group=process_group,
            env={**(self.environment or os.environ), "PYTHONUNBUFFERED": "1"},
            text=True,
            errors="replace",
        )


class Child:
    """A program, in a process group of its own, which the terminal's Ctrl-C does not reach.

    The group's leader only waits for its input to close, and then kills the group. The system
    closes that pipe however we die, so not even SIGKILL leaves an orphan.
    """

    def __init__(self, program: Program, on_line: Callable[[str], None]) -> None:
        self.program = program
        self.started = time.monotonic()
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        self.process = program.start(self._leader.pid)
        self._reader = threading.Thread(target=self._relay, args=[on_line], daemon=True)
        self._reader.start()

    def _relay(self, on_line: Callable[[str], None]) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                on_line(line.rstrip("\n"))

    def kill(self) -> None:
        if self.process.poll() is not None:
            self._reader.join(1)  # for its last words, and its helpers' tidying up
        if self._leader.returncode is None:
            self._leader.communicate()
        self.process.kill()
        self.process.wait()


class Supervisor:
    def __init__(self, on_line: Callable[[str], None], say: Callable[[str], None]) -> None:
        self._on_line, self._say = on_line, say
        self._children: dict[str, Child] = {}
        self._pauses: dict[str, float] = {}

    def start(self, programs: Iterable[Program]) -> None:
        for program in programs:
            self._children[program.name] = Child(program, self._on_line)

    def is_running(self, name: str) -> bool:
        return self._children[name].process.poll() is None

    def restart_stopped(self) -> None:
        """A program that keeps stopping is restarted less and less often."""
        for name, child in list(self._children.items()):
            age, pause = time.monotonic() - child.started, self._pauses.get(name, 1)
            if self.is_running(name) or age < pause:
                continue
            child.kill()
            self._say(f"The {name} stopped (exit code {child.process.returncode}). Restarting it.")
            ran_well = age > 2 * LONGEST_PAUSE_SECONDS
            self._pauses[name] = 1 if ran_well else min(2 * pause, LONGEST_PAUSE_SECONDS)
            self.start([child.program])

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for child in self._children.values():
            child.process.terminate()
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()
