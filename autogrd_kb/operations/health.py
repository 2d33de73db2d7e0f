"""Whether every part of the knowledge base is at its post."""

from django.db import Error as DatabaseError

from autogrd_kb.jobs import broker, presence


def readiness() -> dict[str, bool]:
    try:
        present = presence.present()
    except DatabaseError:
        present = None
    return {
        "database": present is not None,
        "broker": broker.waiting_messages() is not None,
        "workers": bool(present and all(present[queue] for queue in broker.QUEUES)),
        "sweeper": bool(present and present[presence.SWEEPER]),
    }
