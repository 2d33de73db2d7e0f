"""The records that every knowledge base starts with. Seeding again brings them up to date."""

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from autogrd_kb.datasets.models import Revision
from autogrd_kb.evaluations.derived import rebuild
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Family, Metric, StoredStanding
from ranking.catalogue import configurations
from ranking.vocabulary.algorithms import name_key, recognise
from ranking.vocabulary.families import families_of
from ranking.vocabulary.metrics import metrics_of, with_common
from ranking.vocabulary.tasks import Task


def after_migration(**kwargs: object) -> None:
    """Also derive the standings, which an archive leaves out and a migration may empty."""
    # After a partial `migrate`, the tables may be missing or of another shape.
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        seed()
        if Evaluation.objects.exists() and not StoredStanding.objects.exists():
            rebuild()


@transaction.atomic
def seed() -> None:
    for task in Task:
        Revision.objects.get_or_create(task=task.value)
        _seed_metrics(task)
        _seed_catalogue(task, _seed_families(task))
    stored = [metric.definition for metric in Metric.objects.all()]
    for metric in with_common(stored):
        if metric.name not in {each.name for each in stored}:
            Metric.objects.create(**Metric.fields_of(metric), common=True)


def _seed_metrics(task: Task) -> None:
    for metric in metrics_of(task):
        Metric.objects.update_or_create(
            name=metric.name, defaults={**Metric.fields_of(metric), "built_in": True}
        )


def _seed_families(task: Task) -> dict[str, Family]:
    return {
        family.name: Family.objects.update_or_create(
            task=task.value,
            name=family.name,
            defaults={"title": family.title, "aliases": list(family.aliases)},
        )[0]
        for family in families_of(task)
    }


def _seed_catalogue(task: Task, families: dict[str, Family]) -> None:
    def keep(name: str, family: str, **fields: object) -> Algorithm:
        defaults = {"name": name, "family": families[family], "built_in": True, **fields}
        return Algorithm.objects.shared().update_or_create(
            task=task.value, key=name_key(name), defaults=defaults
        )[0]

    Algorithm.objects.filter(task=task.value, built_in=True).update(runnable=False)
    names = {name_key(entry.name) for entry in configurations(task)}
    # A team may have used a new entry's name already. Its results and recipes keep their meaning.
    own = Algorithm.objects.shared().filter(task=task.value, built_in=False)
    taken = set(own.values_list("key", flat=True))
    for entry in (each for each in configurations(task) if name_key(each.name) not in taken):
        known = recognise(entry.library, task)
        has_library = known is not None and name_key(known.name) not in names
        keep(
            entry.name,
            entry.family,
            library=keep(known.name, known.family) if known and has_library else None,
            description=entry.description,
            runnable=True,
            interpretable=entry.interpretable,
            fast_to_predict=entry.fast_to_predict,
        )
