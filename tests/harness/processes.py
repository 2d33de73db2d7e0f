"""Ports, programs and waiting."""

import os
import secrets
import shutil
import socket
import time
from contextlib import suppress

import psutil
import pytest

PATIENCE_SECONDS = 420  # only a failing test waits this long


def free_port():
    """Below the range given to outgoing connections, so that it stays free across a restart."""
    while True:
        port = 12_000 + secrets.randbelow(18_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def program(name, folders=()):
    """The path of a program, or else the test is skipped."""
    search = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=search) or pytest.skip(f"{name} is not installed")


def wait_until(condition, what="the condition", seconds=PATIENCE_SECONDS, every=0.2):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}."
        time.sleep(every)
    return value


def family_of(pid):
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: not any(map(is_alive, processes)), "killed processes to end")
