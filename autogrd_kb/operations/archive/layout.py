"""What an archive holds, and how a record is written in it."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

FORMAT = 1
MANIFEST = "manifest.json"
Node = tuple[str, str]  # a migration's app and name


@dataclass(frozen=True)
class DatabaseSchema:
    """Our tables as some release has them, which need not be the one that is running."""

    applied: frozenset[Node]  # ours, and those of Django's that they need
    state: ProjectState

    @classmethod
    @cache
    def at(cls, *migrations: str) -> "DatabaseSchema":
        loader, nodes = MigrationLoader(None), [_node_of(name) for name in migrations]
        applied = frozenset(each for node in nodes for each in loader.graph.forwards_plan(node))
        return cls(applied, loader.project_state(nodes))

    @classmethod
    def of_database(cls) -> "DatabaseSchema":
        return cls.at(*_ours(MigrationRecorder(connection).applied_migrations()))

    @property
    def migrations(self) -> list[str]:
        return _ours(self.applied)

    @property
    def models(self) -> list[type[Model]]:
        return [model for model in self.state.apps.get_models() if _is_ours(model._meta.app_label)]

    @property
    def archived(self) -> list[type[Model]]:
        """A model stays out, with `archived = False`, if it is derived or matters only here."""
        left_out = {m._meta.label for m in apps.get_models() if not getattr(m, "archived", True)}
        return [model for model in self.models if model._meta.label not in left_out]


def known_migrations() -> list[str]:
    return _ours(MigrationLoader(None).disk_migrations)


def _ours(nodes: Iterable[Node]) -> list[str]:
    return sorted(f"{app}.{name}" for app, name in nodes if _is_ours(app))


def _is_ours(app: str) -> bool:
    return apps.is_installed(f"autogrd_kb.{app}")


def _node_of(migration: str) -> Node:
    app, _, name = migration.partition(".")
    return app, name


def records_member(model: type[Model]) -> str:
    return f"records/{model._meta.label_lower}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def encode(record: dict[str, Any]) -> bytes:
    return json.dumps(record, default=_as_text, sort_keys=True).encode() + b"\n"


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime) else str(value)


def decode(model: type[Model], line: bytes) -> Model:
    record = json.loads(line)
    fields = model._meta.concrete_fields
    return model(**{field.attname: field.to_python(record[field.attname]) for field in fields})
