"""The Celery application, and the messages that wake its workers."""

import logging
import os
import time
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from django.conf import settings
from django.utils import timezone
from kombu.exceptions import ChannelError

from autogrd_kb.jobs.models import LONG_RUNNING, Job, JobKind

TASK_NAME = "autogrd.run_job"
QUEUES = {
    "main": tuple(kind for kind in JobKind if kind not in LONG_RUNNING),
    "evaluate": LONG_RUNNING,
}
TIMEOUT_SECONDS = 1
BACKOFF_SECONDS = 5  # after a failed publish, so that a batch does not wait once for each job

logger = logging.getLogger(__name__)


def _redis_url() -> str:
    """kombu accepts any certificate unless it is told otherwise. The URL's own options stand."""
    url = urlsplit(settings.REDIS_URL)
    if url.scheme != "rediss":
        return settings.REDIS_URL
    options = {"ssl_cert_reqs": "required", "ssl_ca_certs": settings.REDIS_CA_FILE}
    options |= parse_qsl(url.query)
    options.setdefault("ssl_check_hostname", str("none" not in options["ssl_cert_reqs"].lower()))
    return url._replace(query=urlencode({k: v for k, v in options.items() if v})).geturl()


def _broker_settings() -> dict[str, Any]:
    if settings.REDIS_URL:
        return {"broker_url": _redis_url(), "worker_disable_prefetch": True}
    return {
        "broker_url": "folder://localhost",
        "broker_transport": "autogrd_kb.jobs.transport:Transport",
        "broker_transport_options": {
            "folder": str(settings.DATA_DIR / "queue"),
            "polling_interval": 0.1,
        },
    }


# Another project's variables would outrank our settings, and send our jobs to its broker.
for _name in list(os.environ):
    if _name.startswith(("CELERY_BROKER", "CELERY_RESULT", "CELERY_CONFIG", "CELERY_LOADER")):
        del os.environ[_name]

app = Celery("autogrd", fixups=[])
app.conf.update(_broker_settings(), task_publish_retry=False, task_ignore_result=True)

_resting_until = 0.0


def _connection() -> Any:
    # Without these bounds a frozen Redis blocks its caller for ever.
    return app.connection_for_write(
        transport_options={
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "max_retries": 0,
        }
    )


def queue_of(kind: str) -> str:
    return next(queue for queue, kinds in QUEUES.items() if kind in kinds)


def send(*jobs: Job) -> None:
    """Wake workers for these jobs. If the broker is away, the sweeper sends them later."""
    global _resting_until
    if not jobs or time.monotonic() < _resting_until:
        return
    # Marked first, because a quick worker may already be asking for another message.
    rows = Job.objects.filter(pk__in=[job.pk for job in jobs])
    rows.update(sent_at=timezone.now())
    try:
        with _connection() as connection:
            for job in jobs:
                app.send_task(TASK_NAME, [job.pk], queue=queue_of(job.kind), connection=connection)
    except Exception as error:  # each transport has errors of its own
        logger.warning("The broker took no message, so jobs wait for the sweeper: %s", error)
        _resting_until = time.monotonic() + BACKOFF_SECONDS
        rows.update(sent_at=None)


def waiting_messages() -> dict[str, int] | None:
    """How many messages each queue holds, or None if the broker does not answer."""
    try:
        with _connection() as connection:
            return {queue: _length(connection.default_channel, queue) for queue in QUEUES}
    except Exception as error:
        logger.warning("The broker does not answer: %s", error)
        return None


def _length(channel: Any, queue: str) -> int:
    try:
        return channel.queue_declare(queue, passive=True).message_count
    except ChannelError:  # Redis forgets a queue when it is empty
        return 0
