"""Turn what happens into messages. Each is queued in the transaction of the thing that it tells."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import receiver
from django.utils.http import urlencode

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.signals import visibility_changed
from autogrd_kb.evaluations.signals import champion_changed
from autogrd_kb.groups.models import Challenger, SnapshotCheck
from autogrd_kb.groups.signals import challenger_ready, model_degraded
from autogrd_kb.jobs.execution import job_ended
from autogrd_kb.jobs.models import OWNER_ONLY_KINDS, Job, JobKind, State
from autogrd_kb.jobs.queue import enqueue
from autogrd_kb.webhooks.messages import Message
from autogrd_kb.webhooks.models import Delivery, Webhook, WebhookEvent


@receiver(job_ended)
def tell_of_job(job: Job, **signal: Any) -> None:
    if job.kind == JobKind.WEBHOOK or not settings.WEBHOOK_HOSTS:
        return
    done, owner = job.state == State.DONE, job.owner and job.owner.username
    subject = f"The {job.kind} job {job.pk}" + (f" on {job.dataset}" if job.dataset else "")
    facts = {"id": job.pk, "kind": job.kind, "state": job.state, "error": job.error, "owner": owner}
    message = Message(
        WebhookEvent.JOB_DONE if done else WebhookEvent.JOB_FAILED,
        f"{subject} is done." if done else f"{subject} has failed: {job.error}",
        f"/datasets/{job.dataset_id}/" if job.dataset else "/jobs/",
        job.dataset,
        {"job": facts},
    )
    hearing = Webhook.objects.hearing_of(job.dataset)
    _tell(message, hearing.filter(owner=job.owner_id) if job.kind in OWNER_ONLY_KINDS else hearing)


@receiver(champion_changed)
def tell_of_champion(
    dataset: Dataset, metric: str, champion: Any, previous: Any, **signal: Any
) -> None:
    if not settings.WEBHOOK_HOSTS:
        return
    now, before = _facts(champion), _facts(previous)
    text = f"{dataset} has no score in {metric} any more."
    if now:
        text = f"{now['algorithm']} now leads {dataset}, with {metric} {now['value']:.4g}."
    if before:
        text += f" Before, {before['algorithm']} led with {before['value']:.4g}."
    facts = {"metric": metric, "best": now, "previous": before}
    message = Message(WebhookEvent.BEST_CHANGED, text, f"/datasets/{dataset.pk}/", dataset, facts)
    _tell(message, Webhook.objects.hearing_of(dataset))


@receiver(model_degraded)
def tell_of_degraded_model(check: SnapshotCheck, **signal: Any) -> None:
    text = f"Model {check.model_id} did worse than promised on {check.snapshot}. {check.seen}"
    if check.problem:
        text = f"Model {check.model_id} cannot read {check.snapshot}. {check.problem}"
    facts = {"model": check.model_id, "score": check.score, "drifted": check.drifted}
    _tell_of_group(
        WebhookEvent.MODEL_DEGRADED, text, check.snapshot, facts | {"problem": check.problem}
    )


@receiver(challenger_ready)
def tell_of_challenger(challenger: Challenger, promoted: bool, **signal: Any) -> None:
    snapshot = challenger.model.dataset
    text = f"{snapshot} has a challenger. {challenger.summary}{' It is now in use.' * promoted}"
    facts = {
        "model": challenger.model_id,
        "incumbent": challenger.incumbent_id,
        "verdict": challenger.verdict,
        "comparison": challenger.comparison,
        "promoted": promoted,
    }
    _tell_of_group(WebhookEvent.CHALLENGER_READY, text, snapshot, facts)


@receiver(visibility_changed)
def forget_messages(dataset: Dataset, **signal: Any) -> None:
    """A body is kept as it was signed, so other people's go when a dataset goes private.

    Those about its group can hold its name, as the group's, and the facts of its models.
    """
    if not dataset.is_shared:
        has_moved = Q(dataset__group_changed_at__gt=F("created_at"))
        of_its_group = Q(event__in=[WebhookEvent.MODEL_DEGRADED, WebhookEvent.CHALLENGER_READY]) & (
            Q(dataset__in=Dataset.objects.grouped_with(dataset)) | has_moved
        )
        others = Delivery._base_manager.exclude(webhook__owner=dataset.owner_id)
        others.filter(Q(dataset=dataset) | of_its_group).delete()


def _tell_of_group(
    event: WebhookEvent, text: str, snapshot: Dataset, facts: dict[str, Any]
) -> None:
    if settings.WEBHOOK_HOSTS:
        page = f"/groups/?{urlencode({'name': snapshot.group_name})}"
        message = Message(event, text, page, snapshot, {"group": snapshot.group_name, **facts})
        _tell(message, Webhook.objects.hearing_of(snapshot))


def _facts(champion: Any) -> dict[str, Any] | None:
    return champion and {
        "algorithm": champion.standing.algorithm,
        "params": champion.params,
        "value": champion.value,
        "protocol": champion.protocol,
    }


def _tell(message: Message, webhooks: QuerySet[Webhook]) -> None:
    for webhook in webhooks.select_related("owner"):
        if message.event in webhook.events:
            about = {"event": message.event, "dataset": message.dataset}
            queue_delivery(Delivery(webhook=webhook, body=message.body(webhook.form), **about))


@transaction.atomic
def queue_delivery(delivery: Delivery) -> Delivery:
    webhook = delivery.webhook
    delivery.job = job = enqueue(JobKind.WEBHOOK, owner=webhook.owner, delay=webhook.seconds_paused)
    delivery.save()
    Job.objects.filter(pk=job.pk).update(payload={"delivery": delivery.pk})
    return delivery
