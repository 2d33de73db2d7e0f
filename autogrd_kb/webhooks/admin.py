from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to
from autogrd_kb.webhooks.models import Delivery, Webhook
from autogrd_kb.webhooks.subscriptions import remove_webhook


@admin.register(Webhook)
class WebhookAdmin(RecordAdmin):
    # Neither the secret nor the whole address, whose path is often a secret too.
    fields = ["host", "owner", "events", "form", "created_at", "paused_until", "disabled_at"]
    list_display = ["id", "host", "owner", "events", "created_at"]
    list_select_related = ["owner"]
    search_fields = ["owner__username"]
    actions = ["remove"]

    @admin.action(description="Remove the selected webhooks")
    def remove(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        apply_to(request, webhooks, remove_webhook, "Removed")


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    list_display = ["id", "webhook", "event", "state", "status", "attempts", "created_at"]
    list_filter = ["event", "job__state"]
    search_fields = ["webhook__owner__username"]
