from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import StrictSerializer
from autogrd_kb.webhooks import subscriptions
from autogrd_kb.webhooks.models import NAME_LENGTH, Delivery, Form, Webhook, WebhookEvent


class SubscriptionSerializer(StrictSerializer):
    url = serializers.CharField(help_text="On a host that AUTOGRD_WEBHOOK_HOSTS lists.")
    events = serializers.ListField(child=serializers.ChoiceField(WebhookEvent.values), min_length=1)
    form = serializers.ChoiceField(
        Form.values, required=False, help_text="By default, by the host."
    )
    name = serializers.CharField(max_length=NAME_LENGTH, required=False, allow_blank=True)


class WebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Webhook
        fields = [
            "id",
            "name",
            "url",
            "events",
            "form",
            "created_at",
            "paused_until",
            "disabled_at",
        ]


class NewWebhookSerializer(WebhookSerializer):
    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class DeliverySerializer(serializers.ModelSerializer):
    class Meta:
        model = Delivery
        fields = ["id", "event", "state", "attempts", "status", "error", "body", "job"]
        fields += ["created_at", "finished_at"]


class WebhookViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Your own webhooks, newest first."""

    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer

    @extend_schema(
        request=SubscriptionSerializer,
        responses={200: WebhookSerializer, 201: NewWebhookSerializer},
    )
    def create(self, request: Request) -> Response:
        """Have events sent to an address. Only the first reply has the secret that signs them.

        200: you have a webhook to this address, which is now changed and switched on.
        """
        webhook, created = subscriptions.add_webhook(
            self.user, **SubscriptionSerializer.read(request.data)
        )
        if created:
            return Response(NewWebhookSerializer(webhook).data, 201)
        return Response(WebhookSerializer(webhook).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Remove it, with its log. What is waiting is not sent."""
        subscriptions.remove_webhook(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses=DeliverySerializer(many=True), filters=False)
    @action(["GET"], detail=True)
    def deliveries(self, request: Request, pk: str) -> Response:
        """What was sent in the last 30 days, and how it went."""
        page = self.paginate_queryset(self.get_object().deliveries.all())
        return self.get_paginated_response(DeliverySerializer(page, many=True).data)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(["POST"], detail=True)
    def test(self, request: Request, pk: str) -> Response:
        """Send it the event `test`."""
        delivery = subscriptions.send_test(self.user, self.get_object())
        return Response(DeliverySerializer(delivery).data, 202)
