"""Waiting for the server's workers."""

from time import monotonic, sleep

from autogrd.client.connection import Connection
from autogrd.client.replies import Job, from_json
from autogrd.errors import JobFailed, WaitTimeout
from autogrd.progress import Progress

_LONGEST_PAUSE_SECONDS = 2


def wait_for(connection: Connection, number: int) -> Job:
    start, timeout = monotonic(), connection.wait_timeout
    with Progress(f"Job {number}", connection.progress) as progress:
        while True:
            job = from_json(Job, connection.get(f"jobs/{number}/"))
            if job.state == "done":
                return job
            if job.state not in {"queued", "running"}:
                raise JobFailed(job.error or f"Job {number} was {job.state}.")
            if (waited := monotonic() - start) >= timeout:
                raise WaitTimeout(
                    f"Job {number} is still {job.state} after {timeout:g} s, and carries on. "
                    "Wait again, or check that a worker is running."
                )
            progress.update(job.progress, job.stage or job.state)
            sleep(min(0.1 + waited / 10, _LONGEST_PAUSE_SECONDS))
