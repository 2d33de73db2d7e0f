"""What an archive holds, and how a record is written in it."""

import base64
import json
from datetime import datetime
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

FORMAT = 1
MANIFEST = "manifest.json"
# Who is running, and who mistyped a password, matter only to the server that they happened on.
_LEFT_OUT = {"jobs.process", "accounts.loginfailure"}


def archived_models() -> list[type[Model]]:
    return [
        model
        for model in apps.get_models()
        if model.__module__.startswith("autogrd_kb.") and model._meta.label_lower not in _LEFT_OUT
    ]


def known_migrations() -> list[str]:
    ours = {model._meta.app_label for model in archived_models()}
    found = MigrationLoader(None).disk_migrations
    return sorted(f"{app}.{name}" for app, name in found if app in ours)


def records_member(model: type[Model]) -> str:
    return f"records/{model._meta.label_lower}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def encode(record: dict[str, Any]) -> bytes:
    return json.dumps(record, default=_as_text, sort_keys=True).encode() + b"\n"


def _as_text(value: datetime | UUID | bytes | memoryview) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime) else str(value)


def decode(model: type[Model], line: bytes) -> Model:
    """A field that is newer than the archive takes its default."""
    record = json.loads(line)
    fields = [field for field in model._meta.concrete_fields if field.attname in record]
    return model(**{field.attname: field.to_python(record[field.attname]) for field in fields})
