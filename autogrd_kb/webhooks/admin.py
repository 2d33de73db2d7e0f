from django.contrib import admin

from autogrd_kb.accounts.admin_base import RecordAdmin, use_case_action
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
    remove = use_case_action("Remove the selected webhooks", remove_webhook, "Removed")


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    list_display = ["id", "webhook", "event", "state", "status", "attempts", "created_at"]
    list_filter = ["event", "job__state"]
    search_fields = ["webhook__owner__username"]
