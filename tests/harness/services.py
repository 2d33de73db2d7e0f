"""Private PostgreSQL, PgBouncer, Redis, S3 and nginx servers, each a context manager."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg2
import redis

from autogrd_kb.operations.supervisor import Child, Program
from tests.harness.processes import family_of, free_port, program, wait_until


class Service:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="autogrd-service-"))
        self.port = free_port()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    child = None

    def run(self, *command):
        self.output = []
        self.child = Child(Program("service", [str(part) for part in command]), self.output.append)
        wait_until(self._started, f"{command[0]} to start")

    def _started(self):
        assert self.child.process.poll() is None, "\n".join(self.output[-20:])
        return self.answers()

    def kill(self):
        if self.child:
            self.child.kill()
            self.child = None


class Postgres(Service):
    running = False

    def _tool(self, name, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        path = program(name, debian)
        user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses root
        if user:
            shutil.chown(self.folder, user)
        command = [path, "-D", "data", *arguments]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        if self.running:
            return
        if not (self.folder / "data").exists():
            self._tool("initdb", "-U", "autogrd", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {self.port} -h 127.0.0.1 -k '' -F -N 300"
        self._tool("pg_ctl", "start", "-w", "-t", "240", "-l", "log", "-o", options)
        self.running = True

    def kill(self):
        """Stop as in a crash: no checkpoint, and no word to the clients."""
        if self.running:
            self._tool("pg_ctl", "stop", "-w", "-m", "immediate")
            self.running = False

    @contextmanager
    def frozen(self):
        """The kernel still accepts connections and data, and nothing answers."""
        postmaster = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        psutil.Process(postmaster).suspend()  # first, so that it starts no other process
        processes = family_of(postmaster)
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def url(self, database="postgres"):
        return f"postgres://autogrd@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template1"):
        name = f"kb_{secrets.token_hex(4)}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


class PgBouncer(Service):
    """In transaction mode. Its server connections take turns, as they do on a busy day."""

    def __init__(self, postgres):
        self.postgres = postgres

    def start(self):
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port} user=autogrd\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        user = ["--user", "postgres"] if os.geteuid() == 0 else []  # it refuses root too
        self.run(program("pgbouncer", ["/usr/sbin"]), *user, self.folder / "pgbouncer.ini")

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


def certificate(folder, name="localhost"):
    """The paths of a self-signed certificate, which is its own authority, and of its key."""
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    subject = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"]
    command = [
        program("openssl"),
        *request.split(),
        *subject,
        "-out",
        paths[0],
        "-keyout",
        paths[1],
    ]
    subprocess.run(command, check=True, capture_output=True)
    return paths


class Redis(Service):
    def start(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, socket_timeout=30)
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.folder]
        self.run(program("redis-server"), *place, "--save", "")

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def freeze(self):
        self.child.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.child.process.send_signal(signal.SIGCONT)


class TlsRedis(Redis):
    """It also speaks TLS, on `tls_port`, as localhost."""

    def run(self, *command):
        self.tls_port = free_port()
        self.certificate, key = certificate(self.folder)
        files = ["--tls-cert-file", self.certificate, "--tls-key-file", key]
        super().run(*command, *files, "--tls-port", self.tls_port, "--tls-auth-clients", "no")


class TlsProxy(Service):
    """nginx, with the very configuration that the manual gives, before the server on a port."""

    def __init__(self, upstream_port):
        self.upstream_port = upstream_port

    def start(self):
        self.url = f"https://localhost:{self.port}"
        self.certificate, _ = certificate(self.folder)
        manual = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
        site = manual.partition("```nginx")[2].partition("```")[0]
        for theirs, ours in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/kb.example.org": f"{self.folder}/localhost",
            "127.0.0.1:8000": f"127.0.0.1:{self.upstream_port}",
        }.items():
            assert theirs in site
            site = site.replace(theirs, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}"
            f"http {{ access_log off; {scratch} {site} }}"
        )
        self.run(
            program("nginx", ["/usr/sbin"]), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"
        )

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class ObjectStore(Service):
    """SeaweedFS, which speaks S3."""

    bucket = "autogrd"

    def start(self):
        weed = program("weed")
        key, secret = "tests", secrets.token_hex(16)
        identity = {
            "name": "tests",
            "credentials": [{"accessKey": key, "secretKey": secret}],
            "actions": ["Admin", "Read", "List", "Write"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.environment = {
            "AUTOGRD_S3_BUCKET": self.bucket,
            "AUTOGRD_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        ports = [f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        for part in ("master", "volume", "filer"):
            ports += [f"-{part}.port={free_port()}", f"-{part}.port.grpc={free_port()}"]
        self.run(
            *(weed, "-logtostderr", "server", f"-dir={self.folder}", *ports),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"),
            *("-volume.minFreeSpace=0", "-s3", f"-s3.config={self.folder / 's3.json'}"),
        )

    def client(self):
        import boto3  # optional, like the program

        return boto3.client(
            "s3",
            endpoint_url=self.environment["AUTOGRD_S3_ENDPOINT"],
            aws_access_key_id=self.environment["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=self.environment["AWS_SECRET_ACCESS_KEY"],
            region_name=self.environment["AWS_DEFAULT_REGION"],
        )

    def answers(self):
        from botocore.exceptions import BotoCoreError, ClientError

        client = self.client()
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets().get("Buckets"):
                client.create_bucket(Bucket=self.bucket)
            return client.put_object(Bucket=self.bucket, Key="ready", Body=b"ready")

    def keys(self, prefix):
        listing = self.client().list_objects_v2(Bucket=self.bucket, Prefix=prefix)
        return [entry["Key"] for entry in listing.get("Contents", [])]
