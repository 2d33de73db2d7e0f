"""Replace a knowledge base by an archive's: all of it, or nothing."""

import json
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, DataError, IntegrityError, connection, transaction
from django.db.models import Max, Model
from tqdm import tqdm

from autogrd_kb.accounts.models import DeletedRecord, User
from autogrd_kb.datasets.files import hash_of
from autogrd_kb.datasets.models import Dataset, Origin
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.jobs import presence
from autogrd_kb.jobs.execution import hand_back
from autogrd_kb.jobs.models import Job, State
from autogrd_kb.operations.archive import layout
from autogrd_kb.operations.archive.records import load_records
from autogrd_kb.operations.archive.upgrade import current_records
from autogrd_kb.operations.models import Identity
from autogrd_kb.operations.stored_files import file_fields, files_in_use
from ranking.vocabulary.errors import InputError

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),  # of the container
    *(KeyError, TypeError, ValueError, ValidationError, SuspiciousFileOperation),  # of a record
    *(DataError, IntegrityError),  # of the records together
)


def import_archive(path: Path, *, replace: bool = False) -> dict[str, Any]:
    """Load the archive, keeping every id, and return its manifest."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name an archive that `export` wrote.")
    if presence.present():
        raise InputError("The server is running. Stop it, its workers and its sweeper first.")
    if not replace and _is_in_use():
        raise InputError(
            "This knowledge base has contributions or users of its own, which the archive would "
            "replace. Export them first if you want them, then add --replace."
        )
    try:
        with ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            _load(archive, manifest)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not an archive that `export` wrote ({error}). "
            "Nothing was changed."
        ) from None
    return manifest


def _is_in_use() -> bool:
    """A first start's starter pack and admin do not count."""
    return (
        User.objects.count() > 1
        or Dataset.objects.exclude(origin=Origin.STARTER).exists()
        or Evaluation.objects.exclude(source=Source.STARTER).exists()
    )


def _read_manifest(archive: ZipFile) -> dict[str, Any]:
    manifest = json.loads(archive.read(layout.MANIFEST))
    if manifest["format"] > layout.FORMAT or set(manifest["migrations"]).difference(
        layout.known_migrations()
    ):
        raise InputError("A newer AutoGRD KB wrote this archive. Upgrade this one, then import.")
    return manifest


def _load(archive: ZipFile, manifest: dict[str, Any]) -> None:
    schema = layout.DatabaseSchema.of_database()
    replaced = [model for model in schema.models if model._meta.label != Identity._meta.label]
    with current_records(archive, manifest) as (records, counts), ExitStack() as undo:
        with transaction.atomic():
            # A session names its user by id, and that id may be about to mean someone else.
            _empty([*replaced, Session])
            load_records(records, schema, counts)
            for field in file_fields(schema.archived):
                lost = {f"{field.name}__in": manifest["missing_files"]}
                field.model._base_manager.filter(**lost).update(**{field.name: ""})
            hand_back(Job.objects.all())
            Job.objects.filter(state=State.QUEUED).update(sent_at=None)
            _continue_ids(replaced)
            # As after `migrate`, the apps add their built-in records and derive what was left out.
            emit_post_migrate_signal(verbosity=0, interactive=False, db=DEFAULT_DB_ALIAS)
            _load_files(archive, undo)
        undo.pop_all()


def _empty(models: list[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(
        connection.ops.sql_flush(no_style(), tables, allow_cascade=True)
    )


def _continue_ids(models: list[type[Model]]) -> None:
    """Events, advice and old models refer to deleted records, so their ids stay taken."""
    deleted = DeletedRecord.objects.values_list("model").annotate(Max("record_id"))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        for label, highest in deleted:
            model = apps.get_model(label)
            if model._base_manager.filter(pk__gte=highest).exists():
                continue
            table = model._meta.db_table
            if connection.vendor == "postgresql":
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, highest]
                )
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, highest])


def _load_files(archive: ZipFile, undo: ExitStack) -> None:
    for name in tqdm(sorted(files_in_use()), "Files", disable=None):
        with archive.open(layout.file_member(name)) as member:
            content = File(member)
            if default_storage.exists(name):
                with default_storage.open(name) as stored:
                    if hash_of(stored) == hash_of(content):
                        continue
                default_storage.delete(name)  # damaged, or left by an import that was killed
            undo.callback(default_storage.delete, name)
            default_storage.save(name, content)
