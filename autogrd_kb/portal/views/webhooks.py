"""One's own webhooks, and what was delivered to them."""

from operator import attrgetter

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from autogrd_kb.batches import in_batches
from autogrd_kb.portal.access import Request, action, form_page
from autogrd_kb.portal.forms.accounts import WebhookForm
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.lists import export, paged, wanted_export
from autogrd_kb.portal.new_secret import redirect_with_secret, render_with_secret
from autogrd_kb.webhooks import subscriptions
from autogrd_kb.webhooks.models import DISABLED, Delivery, Webhook

DELIVERIES_SHOWN = 15
_EXPORTED = ["webhook_id", "event", "state", "attempts", "status", "error", "created_at"]


@form_page
def listing(request: Request) -> HttpResponseBase:
    own = Webhook.objects.visible_to(request.user)
    deliveries = Delivery.objects.filter(webhook__in=own).order_by("-pk")
    if wanted_export(request):
        return export("deliveries", _EXPORTED, map(attrgetter(*_EXPORTED), in_batches(deliveries)))
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        with errors_shown_on(form):
            webhook, created = subscriptions.add_webhook(request.user, **form.cleaned_data)
            if created:
                return redirect_with_secret(request, webhook.secret)
            messages.success(request, "Changed your webhook to this address. It keeps its secret.")
            return redirect(request.path)
    shown = paged(request, deliveries.select_related("webhook"), DELIVERIES_SHOWN)
    context = {
        "form": form,
        "hosts": list(settings.WEBHOOK_HOSTS),
        "webhooks": own,
        "disabled": DISABLED,
        "page": shown,
        "pending": any(delivery.state == "pending" for delivery in shown),
    }
    return render_with_secret(request, "portal/webhooks.html", context)


@action
def remove(request: Request, pk: int) -> None:
    subscriptions.remove_webhook(request.user, _own(request, pk))
    messages.success(request, "Removed the webhook.")


@action
def send_test(request: Request, pk: int) -> None:
    subscriptions.send_test(request.user, _own(request, pk))


@action
def redeliver(request: Request, pk: int) -> None:
    own = Delivery.objects.filter(webhook__in=Webhook.objects.visible_to(request.user))
    subscriptions.redeliver(request.user, get_object_or_404(own, pk=pk))


def _own(request: Request, pk: int) -> Webhook:
    return get_object_or_404(Webhook.objects.visible_to(request.user), pk=pk)
