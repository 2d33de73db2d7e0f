"""Bring one task's models up to date with what the team knows."""

import time
from contextlib import suppress

from autogrd_kb.advice.knowledge import KnowledgeWithdrawn, SharedKnowledge
from autogrd_kb.advice.loaded_models import load
from autogrd_kb.advice.serving import install, newest_sound
from autogrd_kb.datasets.revisions import current_revision
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, State
from ranking.advice.training import related_metrics, train


def retrain_task(attempt: Attempt, task: str, *, force: bool) -> None:
    """Starts afresh if a dataset goes private meanwhile, so that no new model learns from it."""
    while True:
        with suppress(KnowledgeWithdrawn):
            return _train_stale_models(attempt, task, force)


def _train_stale_models(attempt: Attempt, task: str, force: bool) -> None:
    # The revision is read first. The standings are then at least as new as the model will claim,
    # and any later change has queued another job.
    revision = current_revision(task)
    knowledge = SharedKnowledge(task)
    metrics = [m for m in Metric.objects.filter(task=task) if force or _is_stale(m, knowledge)]
    metrics.sort(key=lambda metric: not knowledge.has_results([metric.name]))
    for done, metric in enumerate(metrics):
        newest = newest_sound(metric)
        enough = [metric.name] if metric.common else _sources(metric)
        if newest is None and not knowledge.has_results(enough):
            continue
        only_borrows = not knowledge.has_results([metric.name])
        if only_borrows and not force and _is_overtaken(attempt.job):
            return  # these come last, and must not keep the team's newest results waiting
        attempt.report(f"training for {metric.name}", done / len(metrics))
        started = time.perf_counter()
        model = train(
            knowledge.of(_sources(metric)),
            metric.definition,
            load(newest) if newest else None,
            contest=False if only_borrows else True if force else None,
        )
        with attempt.writing():
            knowledge.require_still_shared()
            install(
                metric,
                model,
                revision=revision,
                evidence_hash=evidence_hash(knowledge, metric, bool(model.borrowed_from)),
                train_seconds=time.perf_counter() - started,
            )


def evidence_hash(knowledge: SharedKnowledge, metric: Metric, borrows: bool) -> str:
    """A metric that stands on its own is not retrained for results in a related one."""
    alone = not borrows and knowledge.has_results([metric.name])
    return knowledge.hash_of([metric.name] if alone else _sources(metric))


def _is_overtaken(job: Job) -> bool:
    return Job.objects.filter(kind=job.kind, key=job.key, state=State.QUEUED).exists()


def _sources(metric: Metric) -> list[str]:
    return [metric.name, *related_metrics(metric.definition)]


def _is_stale(metric: Metric, knowledge: SharedKnowledge) -> bool:
    newest = newest_sound(metric)
    if newest is None:
        return True
    return newest.evidence_hash != evidence_hash(knowledge, metric, bool(newest.borrowed_from))
