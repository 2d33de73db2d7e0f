"""A child process that calls a function under limits, and is reused until it has to be killed.

The limits, and the killing, take in every process that the child starts.
It is a plain subprocess because a Celery worker may not use `multiprocessing`.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from ranking.results.result import Status
from ranking.runner.process_tree import ProcessTree
from ranking.runner.run import RunLimits

_POLL_SECONDS = 0.05
_ENDED_FROM_OUTSIDE = (-9, -15)  # SIGKILL and SIGTERM
_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "AUTOGRD_THREADS",
)


class Stopped(Exception):
    """The caller asked to stop."""


class Interrupted(Exception):
    """The machine killed the call, or lacks a library. That says nothing of what was called."""


class CallFailed(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Sandbox:
    def __init__(self) -> None:
        self._child: _SandboxProcess | None = None
        self._loaded: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if child := self._child:
            child.tree.kill()
            with contextlib.suppress(OSError):
                child.__exit__(None, None, None)
        self._child = self._loaded = None

    def call(
        self,
        function: Callable[[Any], Any],
        argument: Any,
        limits: RunLimits,
        should_stop: Callable[[], bool] | None = None,
    ) -> Any:
        """`function(argument)` in the child. The function is sent once, and keeps its state."""
        try:
            if self._child is not None and self._child.poll() is not None:
                self.close()
            if self._loaded is not function:
                # Starting up is not the function's doing: it has its own limits.
                self._exchange((function, None), RunLimits(), should_stop)
                self._loaded = function
            error, result = self._exchange((None, argument), limits, should_stop)
        except BaseException:
            self.close()
            raise
        if error is not None:
            if error[0] == "ImportError":
                raise Interrupted(error[1])
            status = Status.OUT_OF_MEMORY if error[0] == "MemoryError" else Status.FAILED
            raise CallFailed(status, ": ".join(error)[:500])
        return result

    def _exchange(
        self, request: Any, limits: RunLimits, should_stop: Callable[[], bool] | None
    ) -> Any:
        child = self._child = self._child or _SandboxProcess()
        # A thread, since `select` takes no pipe on Windows and no descriptor above 1,023.
        replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_converse, args=(child, request, replies), daemon=True).start()
        watch = _Watch(child.tree, limits)
        while child.poll() is None:  # a process that it has forked may keep the pipe open
            with contextlib.suppress(queue.Empty):
                if reply := replies.get(timeout=_POLL_SECONDS):
                    return reply
                break
            if should_stop and should_stop():
                raise Stopped
            watch.check()
        code = child.wait()
        if code in _ENDED_FROM_OUTSIDE:
            raise Interrupted(
                "The system killed the run, perhaps for lack of memory. Run it again."
            )
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        raise CallFailed(Status.FAILED, f"The process crashed ({ending}).")


def _converse(child: Any, request: Any, replies: "queue.SimpleQueue[Any]") -> None:
    """Puts the child's reply, or None if it is gone."""
    try:
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        replies.put(pickle.load(child.stdout))
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        replies.put(None)
    except Exception as error:  # what cannot be pickled must not leave the caller waiting
        replies.put(((type(error).__name__, str(error)), None))


class _SandboxProcess(subprocess.Popen[bytes]):
    def __init__(self) -> None:
        environment = os.environ | dict.fromkeys(_ONE_THREAD, "1")
        # The child finds modules where this process does, and not in the working folder.
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        command = [sys.executable, "-P", "-m", "ranking.runner.child"]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.tree = ProcessTree(self.pid)


class _Watch:
    """One call's use of the processor and of memory."""

    def __init__(self, tree: ProcessTree, limits: RunLimits) -> None:
        self.tree, self.limits = tree, limits
        self.first = self.last = tree.cpu_seconds()
        self.last_busy = time.monotonic()

    def check(self) -> None:
        used, now, limits = self.tree.cpu_seconds(), time.monotonic(), self.limits
        if used != self.last:
            self.last, self.last_busy = used, now
        if used - self.first > limits.cpu_seconds:
            raise CallFailed(Status.TIMEOUT, f"Stopped after {limits.cpu_seconds:g} CPU seconds.")
        if now - self.last_busy > limits.idle_seconds:
            raise CallFailed(Status.TIMEOUT, f"It hung for {limits.idle_seconds:g} seconds.")
        if self.tree.memory_bytes() > limits.memory_bytes:
            size = f"{limits.memory_bytes / 2**20:,.0f} MB"
            raise CallFailed(Status.OUT_OF_MEMORY, f"Stopped above {size} of memory.")
