"""What a sandbox's child is asked to do in tests. It imports little, to start quickly."""

import os
import subprocess
import sys
import time


def misbehave(how):
    if how == "spin":
        while True:
            pass
    if how == "hang":
        time.sleep(600)
    if how == "hog":
        held = b"x" * 2**28
        time.sleep(len(held))
    if how == "crash":
        os._exit(3)
    if how == "killed":
        os.kill(os.getpid(), 9)
    if how == "lack":
        import a_library_that_is_absent  # noqa: F401
    if how == "threads":
        return os.environ["VECLIB_MAXIMUM_THREADS"]
    if how == "raise":
        raise ValueError("no good")
    print("chatter on standard output")
    return os.getpid()


def delegate(order):
    """Have a process of its own misbehave, and write that one's id to a file."""
    how, file = order
    code = f"from tests.ranking.misbehaviour import misbehave; misbehave({how!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as helper:
        file.write_text(str(helper.pid))
