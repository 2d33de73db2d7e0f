"""Move every record between the database and a ZIP file."""

from itertools import islice
from zipfile import ZipFile

from django.db import connection
from tqdm import tqdm

from autogrd_kb.batches import in_batches
from autogrd_kb.operations.archive import layout

BATCH = 100  # small, since a model's record holds megabytes
Counts = dict[str, int]  # by APP.MODEL


def write_records(archive: ZipFile, schema: layout.DatabaseSchema) -> Counts:
    counts = {}
    for model in tqdm(schema.archived, "Records", disable=None):
        count = 0
        with archive.open(layout.records_member(model), "w", force_zip64=True) as member:
            for record in in_batches(model._base_manager.order_by("pk").values(), BATCH):
                member.write(layout.encode(record))
                count += 1
        counts[model._meta.label_lower] = count
    return counts


def load_records(archive: ZipFile, schema: layout.DatabaseSchema, counts: Counts) -> None:
    """Into empty tables, inside a transaction."""
    for model in tqdm(schema.archived, "Records", disable=None):
        with archive.open(layout.records_member(model)) as lines:
            while batch := [layout.decode(model, line) for line in islice(lines, BATCH)]:
                model._base_manager.bulk_create(batch)
        if (found := model._base_manager.count()) != (expected := counts[model._meta.label_lower]):
            raise ValueError(f"it has {found} of its {expected} {model._meta.verbose_name_plural}")
    connection.check_constraints()
