"""Stored files: a path to one, whether it is still what was sent, and mending one that is not."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File

from autogrd_kb.datasets.models import Dataset
from ranking.tables import is_small
from ranking.vocabulary.errors import InputError

# Up to this size a file is read while its sender waits, so that a fault is told at once.
QUICK_BYTES = 2 << 20
UNPACKED_FACTOR = 4  # how much more than that it may be once it is unpacked


class DamagedFile(InputError):
    def __init__(self, how: str) -> None:
        super().__init__(
            f"The stored file is {how}. Upload the same file again, which mends the dataset, or "
            "restore it from a backup."
        )


def is_quick(file: File) -> bool:
    """Whether a web request may read this file. Any other is left to a worker."""
    if file.size > QUICK_BYTES:
        return False
    with local_copy(file) as path:
        return is_small(path, UNPACKED_FACTOR * QUICK_BYTES)


def hash_of(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def local_copy(file: File) -> Iterator[Path]:
    """A path to an upload or a stored file, which may be in memory or on S3."""
    try:
        stored = getattr(file, "path", None)
    except NotImplementedError:
        stored = None
    if stored:
        yield Path(stored)
    elif hasattr(file, "temporary_file_path"):
        yield Path(file.temporary_file_path())
    else:
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(file.open("rb"), copy)
            copy.flush()
            yield Path(copy.name)


def require_file(dataset: Dataset) -> None:
    """A check that reads nothing, for before a job is queued."""
    if not dataset.file_hash:
        raise InputError(
            f"The server has only the profile of dataset {dataset.pk}, not its file. Do this "
            "where the table is, with the client or the command line."
        )
    if not dataset.file or not dataset.file.storage.exists(dataset.file.name):
        raise DamagedFile("gone")
    if (size := dataset.file.storage.size(dataset.file.name)) != dataset.file_size:
        raise DamagedFile(f"damaged: it has {size:,} bytes, and {dataset.file_size:,} were sent")


def open_stored(dataset: Dataset) -> File:
    """The dataset's file, open at its start, if it is byte for byte the one that was sent."""
    require_file(dataset)
    if hash_of(dataset.file.open("rb")) != dataset.file_hash:
        dataset.file.close()
        raise DamagedFile("damaged: its content has changed")
    dataset.file.seek(0)
    return dataset.file


@contextmanager
def stored_copy(dataset: Dataset) -> Iterator[Path]:
    with open_stored(dataset) as file, local_copy(file) as path:
        yield path


def damage_to(dataset: Dataset) -> DamagedFile | None:
    try:
        open_stored(dataset).close()
    except DamagedFile as damage:
        return damage
    return None


def mend(dataset: Dataset, file: File) -> None:
    """Put `file`, which has the dataset's hash, in the place of a stored one that is damaged."""
    if not damage_to(dataset):
        return
    field, storage = dataset.file.field, dataset.file.storage
    name = dataset.file.name or field.generate_filename(dataset, dataset.file_name)
    storage.delete(name)
    name = storage.save(name, File(file))  # wrapped, or an upload's temporary file would be moved
    Dataset.objects.filter(pk=dataset.pk).update(file=name)
