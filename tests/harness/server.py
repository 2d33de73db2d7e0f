"""A knowledge base in real processes, driven from outside as its users drive it."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import psycopg2

from autogrd_kb.operations.supervisor import Child, Program
from tests.harness.processes import PATIENCE_SECONDS, free_port, wait_until

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
# Or each contribution would have the starter pack's models trained again, which keeps a core busy.
WITH_STARTER = {"starter": True, "AUTOGRD_RETRAIN_DELAY_SECONDS": "3600"}
_NOT_INHERITED = ("AUTOGRD_", "AWS_", "DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")


class Server:
    """`with Server(folder) as server:` runs `autogrd serve`. Keywords add to its environment."""

    admin_password = "a password for tests"

    def __init__(self, folder, *, starter=False, root=ROOT, **environment):
        self.root = root  # of the source that it runs
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)},
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(root),
            "AUTOGRD_DATA_DIR": str(self.folder),
            "AUTOGRD_URL": self.url,
            "AUTOGRD_STARTER": "1" if starter else "0",
            "AUTOGRD_ADMIN_PASSWORD": self.admin_password,
            **environment,
        }
        self.output = []
        self.serving = None
        self._children = []
        self.tokens = {}
        self._clients = {}

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    def spawn(self, *command, **environment):
        """Start a process, which `close` ends if nothing else has."""
        program = Program(command[0], command, environment=self.environment | environment)
        child = Child(program, self.output.append)
        self._children.append(child)
        return child

    def spawn_web(self):
        settings = "python:autogrd_kb.operations.gunicorn_settings"
        return self.spawn("gunicorn", "-c", settings, "--bind", f"127.0.0.1:{self.port}")

    def start(self):
        self.serving = self.spawn("autogrd", "serve", "--port", str(self.port))
        self.wait_until_ready()
        return self

    def start_web(self):
        """With no workers, which take most of a start."""
        self.manage("prepare")
        self.serving = self.spawn_web()
        self.wait_until_ready("/healthz")
        return self

    def stop(self):
        """Press Ctrl-C, and return the exit code."""
        self.serving.process.send_signal(signal.SIGINT)
        return self.serving.process.wait(PATIENCE_SECONDS)

    def close(self):
        for client in self._clients.values():
            client.close()
        while self._children:
            self._children.pop().kill()

    def worker(self, queue="main"):
        """The parent process of the queue's worker."""
        return self.process({"main": "worker", "evaluate": "evaluator"}[queue])

    def process(self, name):
        started = psutil.Process(self.serving.process.pid).children()
        return next(each for each in started if each.name() == name)

    def pool(self):
        return [each for each in self.worker().children() if each.name() == "worker"]

    def probe(self, path="/readyz"):
        with suppress(httpx.TransportError):
            return httpx.get(self.url + path, timeout=30, verify=False, trust_env=False)

    def wait_until_ready(self, path="/readyz"):
        def ready():
            assert not self.serving or self.serving.process.poll() is None, self.log()
            return (reply := self.probe(path)) and reply.is_success

        wait_until(ready, f"{path} to succeed", every=0.5)

    def log(self):
        stored = self.folder / "server.log"
        return "\n".join([*self.output, stored.read_text() if stored.exists() else ""])

    def manage(self, *arguments, check=True):
        done = subprocess.run(
            [sys.executable, self.root / "manage.py", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def token(self, user="ann"):
        """A read-write token. "admin" is the admin; any other name becomes a contributor."""
        if user not in self.tokens:
            self.tokens[user] = self.manage("create_token", user).stdout.strip()
        return self.tokens[user]

    def api(self, user="ann"):
        """An HTTP client rooted at /api/v1/."""
        if user not in self._clients or self._clients[user].is_closed:
            self._clients[user] = httpx.Client(
                base_url=f"{self.url}/api/v1/",
                headers={"Authorization": f"Bearer {self.token(user)}"},
                timeout=PATIENCE_SECONDS,
                limits=httpx.Limits(max_keepalive_connections=0),  # it outlives restarts
                trust_env=False,
            )
        return self._clients[user]

    def sql(self, statement):
        if url := self.environment.get("DATABASE_URL"):
            connection = psycopg2.connect(url)
        else:
            connection = sqlite3.connect(self.folder / "knowledge-base.sqlite3", timeout=60)
        with closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def wait_until_idle(self):
        """Until no job is queued or running."""
        busy = "SELECT id FROM jobs_job WHERE state IN ('queued', 'running') LIMIT 1"
        wait_until(lambda: not self.sql(busy), "the jobs to finish")
