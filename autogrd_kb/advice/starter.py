"""Load the starter pack's datasets, results and prebuilt models, or leave them out."""

import logging
import os
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_admin
from autogrd_kb.advice.knowledge import SharedKnowledge
from autogrd_kb.advice.models import StarterPack, TrainedModel
from autogrd_kb.advice.serving import install
from autogrd_kb.advice.training import evidence_hash
from autogrd_kb.datasets.models import Dataset, DatasetProfile, Origin
from autogrd_kb.datasets.revisions import current_revision, retrain, retrain_everything
from autogrd_kb.evaluations.derived import discard_pack
from autogrd_kb.evaluations.models import Evaluation, Metric, Source
from autogrd_kb.evaluations.store import store
from ranking.advice.model import DamagedModel, RankingModel
from ranking.results.result import Result
from ranking.starter.pack import FOLDER, Pack, PackTable, load_pack, model_path, pack_version
from ranking.vocabulary.tasks import Task

logger = logging.getLogger(__name__)


def load_starter() -> bool:
    """What every start does: load the pack, unless it is there already or is not wanted."""
    if os.environ.get("AUTOGRD_STARTER", "").strip() == "0":
        return False
    if StarterPack.objects.filter(Q(left_out=True) | Q(version=pack_version())).exists():
        return False
    return include_starter(None)


def include_starter(admin: User | None, pack: Pack | None = None) -> bool:
    """Load the pack, in place of an older one. Returns whether anything changed."""
    require_admin(admin)
    pack = pack or load_pack()
    with transaction.atomic():
        state = _locked_state()
        if state.version == pack.version:
            return False
        _remove_results(keeping=[table.name for table in pack.tables])
        datasets = _store_datasets(pack.tables)
        store(None, _results(pack, datasets), source=Source.STARTER)
        for task in Task:
            _serve_prebuilt_models(task)
        state.version, state.left_out = pack.version, False
        state.save()
        audit.record(admin, Action.STARTER_LOADED, str(state), f"{len(datasets):,} datasets")
    return True


@transaction.atomic
def leave_out_starter(admin: User | None) -> None:
    """Remove the pack, and keep later starts from loading it."""
    require_admin(admin)
    state = _locked_state()
    state.version, state.left_out = "", True
    state.save()
    _remove_results(keeping=[])
    audit.record(admin, Action.STARTER_REMOVED, "Starter pack")
    retrain_everything()


def _locked_state() -> StarterPack:
    StarterPack.objects.get_or_create(pk=1)
    return StarterPack.objects.select_for_update().get()


def _remove_results(keeping: Sequence[str]) -> None:
    """A starter dataset to which the team has added results stays, with those results."""
    discard_pack()
    has_results = Exists(Evaluation.objects.filter(dataset=OuterRef("pk")))
    Dataset.objects.filter(~has_results, origin=Origin.STARTER).exclude(name__in=keeping).delete()


def _store_datasets(tables: Sequence[PackTable]) -> dict[str, Dataset]:
    starters = Dataset.objects.filter(origin=Origin.STARTER)
    ids = dict(starters.values_list("name", "pk"))
    datasets = {}
    for table in tables:
        dataset = Dataset(
            ids.get(table.name),
            name=table.name,
            group=table.group,
            source=table.source,
            origin=Origin.STARTER,
        )
        dataset.describe_with(table.profile)
        datasets[table.name] = dataset
    described = ["group", "source", "task", "rows", "features", "classes"]
    Dataset.objects.bulk_update([d for d in datasets.values() if d.pk], described)
    Dataset.objects.bulk_create([d for d in datasets.values() if not d.pk])
    DatasetProfile.objects.filter(dataset__in=datasets.values()).delete()
    DatasetProfile.objects.bulk_create(
        DatasetProfile.of(datasets[table.name], table.profile) for table in tables
    )
    return datasets


def _results(pack: Pack, datasets: Mapping[str, Dataset]) -> list[Result]:
    return [
        result
        for table in pack.tables
        for run in table.runs
        for result in run.results(datasets[table.name].pk, table.profile.task, table.protocol)
    ]


def _serve_prebuilt_models(task: Task) -> None:
    """They stand for the evidence only if the pack is all of it. Otherwise they are a stopgap."""
    teaching = Evaluation.objects.live().filter(dataset__in=Dataset.objects.teaching())
    only_starter = not teaching.filter(dataset__task=task).exclude(source=Source.STARTER).exists()
    knowledge, revision = SharedKnowledge(task), current_revision(task)
    up_to_date = only_starter
    for metric in Metric.objects.filter(task=task, built_in=True):
        if not only_starter and TrainedModel.objects.filter(metric=metric).exists():
            continue
        artefact = model_path(metric.definition, FOLDER).read_bytes()
        try:
            model = RankingModel.from_bytes(artefact)
        except DamagedModel as error:
            logger.error("The prebuilt %s model is replaced by training: %s", metric, error)
            up_to_date = False
            continue
        seen = evidence_hash(knowledge, metric, bool(model.borrowed_from)) if only_starter else ""
        install(
            metric, model, revision=revision, artefact=artefact, evidence_hash=seen, prebuilt=True
        )
    if not up_to_date:
        retrain(task.value)
