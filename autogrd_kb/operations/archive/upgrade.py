"""An earlier release's archive goes through the same migrations as its database would."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from autogrd_kb.operations.archive import layout
from autogrd_kb.operations.archive.records import Counts, load_records, write_records


@contextmanager
def current_records(archive: ZipFile, manifest: dict[str, Any]) -> Iterator[tuple[ZipFile, Counts]]:
    """The archive's records as this release has them. The real database is not touched."""
    if sorted(manifest["migrations"]) == layout.known_migrations():
        yield archive, manifest["records"]
        return
    with (
        tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="import-") as folder,
        ZipFile(Path(folder) / "records.zip", "w") as upgraded,
    ):
        with _scratch_database(Path(folder) / "records.sqlite3"):
            then = layout.DatabaseSchema.at(*manifest["migrations"])
            _make_tables(then)
            with transaction.atomic():
                load_records(archive, then, manifest["records"])
            executor = MigrationExecutor(connections[DEFAULT_DB_ALIAS])
            executor.migrate(executor.loader.graph.leaf_nodes())
            counts = write_records(upgraded, layout.DatabaseSchema.of_database())
        yield upgraded, counts


def _make_tables(schema: layout.DatabaseSchema) -> None:
    with connection.schema_editor() as editor:
        for model in schema.state.apps.get_models():
            editor.create_model(model)
    recorder = MigrationRecorder(connection)
    for node in schema.applied:
        recorder.record_applied(*node)


@contextmanager
def _scratch_database(path: Path) -> Iterator[None]:
    """It stands in as the default one, which is where a data migration writes."""
    real = connections[DEFAULT_DB_ALIAS]
    options = {"NAME": path, "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"}}
    connections[DEFAULT_DB_ALIAS] = scratch = DatabaseWrapper(real.settings_dict | options)
    try:
        yield
    finally:
        scratch.close()
        connections[DEFAULT_DB_ALIAS] = real
