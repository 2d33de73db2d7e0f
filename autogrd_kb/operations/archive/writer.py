"""Write an archive while the server runs."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from boltons.fileutils import atomic_save
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.operations.archive import layout
from autogrd_kb.operations.archive.records import write_records
from autogrd_kb.operations.stored_files import files_in_use
from ranking.vocabulary.errors import InputError


def export_archive(path: Path) -> dict[str, Any]:
    """Write the archive and return its manifest. `path` is replaced only by a whole archive."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    # The archive holds private tables and password hashes.
    saving = atomic_save(str(path), file_perms=0o600, part_file=f".{path.name}.{os.getpid()}")
    with saving as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        return _fill(archive)


def _fill(archive: ZipFile) -> dict[str, Any]:
    with _snapshot():
        schema = layout.DatabaseSchema.of_database()
        counts = write_records(archive, schema)
        files = sorted(files_in_use(schema.archived))
        sent = dict(Dataset.objects.values_list("file", "file_hash"))
    # A stored file never changes, so it can be copied after the snapshot. It can only go away.
    hashes = {name: _copy(archive, name) for name in tqdm(files, "Files", disable=None)}
    manifest = {
        "format": layout.FORMAT,
        "created_at": timezone.now().isoformat(),
        "migrations": schema.migrations,
        "records": counts,
        "missing_files": [name for name in files if not hashes[name]],
        "damaged_files": [n for n in files if hashes[n] and hashes[n] != sent.get(n, hashes[n])],
    }
    archive.writestr(layout.MANIFEST, json.dumps(manifest, indent=2))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read one moment's state. On SQLite `atomic` would hold up every writer meanwhile."""
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy(archive: ZipFile, name: str) -> str | None:
    """The hash of what was copied, or None if the file is gone."""
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return None
    digest = hashlib.sha256()
    with stored, archive.open(layout.file_member(name), "w", force_zip64=True) as member:
        for chunk in stored.chunks():
            member.write(chunk)
            digest.update(chunk)
    return digest.hexdigest()
