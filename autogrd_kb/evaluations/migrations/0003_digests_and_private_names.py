"""Release 1.0 stored no digests of protocols and parameters, and shared every algorithm's name."""

from hashlib import blake2b
from typing import Any

from django.db import migrations

from ranking.vocabulary.algorithms import name_key


def upgrade(apps: Any, schema_editor: Any) -> None:
    evaluations = apps.get_model("evaluations", "Evaluation").objects.order_by()
    if evaluations.filter(board=0).exists():
        _add_digests(evaluations.filter(board=0), schema_editor.connection)
        _hide_private_names(apps.get_model("evaluations", "Algorithm").objects, evaluations)


def _add_digests(evaluations: Any, connection: Any) -> None:
    update = "UPDATE evaluations_evaluation SET board = %s, trial = %s WHERE id = %s"
    for dataset in set(evaluations.values_list("dataset", flat=True).distinct()):
        rows = evaluations.filter(dataset=dataset)
        digests = [
            (_digest(_protocol_key(protocol, submitter)), _digest(params) if params else None, pk)
            for pk, protocol, submitter, params in rows.values_list(
                "pk", "protocol", "submitter__username", "params"
            )
        ]
        with connection.cursor() as cursor:
            cursor.executemany(update, digests)


def _protocol_key(protocol: str, submitter: str | None) -> str:
    label = protocol or f"unnamed, by {submitter or 'a command'}"
    return label if label.startswith("unnamed, by ") else name_key(label)


def _digest(text: str) -> int:
    encoded = text.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(encoded, digest_size=8).digest(), signed=True)


def _hide_private_names(algorithms: Any, evaluations: Any) -> None:
    """A name that only private datasets use is copied to each of them."""
    shared = evaluations.filter(dataset__visibility="team").values("algorithm")
    hidden = algorithms.filter(dataset=None, built_in=False, versions=None).exclude(pk__in=shared)
    for old in list(hidden.values()):
        pk = old.pop("id")
        results = evaluations.filter(algorithm=pk)
        for dataset in set(results.values_list("dataset", flat=True)):
            own = algorithms.create(**old | {"dataset_id": dataset})
            results.filter(dataset=dataset).update(algorithm=own)
        algorithms.filter(pk=pk).delete()


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0002_standings_and_stories")]
    operations = [migrations.RunPython(upgrade, migrations.RunPython.noop)]
