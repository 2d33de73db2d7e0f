from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import FiniteFloatField, StrictSerializer, described
from autogrd_kb.fits.thresholds import operating_point, save_threshold, trade_off
from ranking.vocabulary.errors import InputError


class ThresholdAimSerializer(StrictSerializer):
    """One of a threshold, a precision, a recall, and the two costs."""

    threshold = FiniteFloatField(min_value=0, max_value=1, required=False)
    precision = FiniteFloatField(min_value=0, max_value=1, required=False)
    recall = FiniteFloatField(min_value=0, max_value=1, required=False)
    false_alarm = FiniteFloatField(min_value=0, required=False, help_text="The cost of one.")
    miss = FiniteFloatField(min_value=0, required=False, help_text="The cost of one.")


class TradeOffSerializer(StrictSerializer):
    expected = described(dict[str, Any], help_text="The threshold, its precision and its recall.")
    curve = described(list[dict[str, Any]], help_text="The same for thresholds from high to low.")
    lift = described(list[dict[str, float]], help_text="By decile of the probability.")


class ThresholdActions(Endpoint):
    """The actions of a model of two classes."""

    @extend_schema(parameters=[ThresholdAimSerializer], responses=TradeOffSerializer)
    @action(["GET"], detail=True)
    def threshold(self, request: Request, pk: str) -> Response:
        """What to expect of the model's threshold, or of one for an aim. Nothing is saved."""
        fitted, aim = self.get_object(), ThresholdAimSerializer.read(request.query_params.dict())
        return _trade_off(fitted, operating_point(fitted, **aim))

    @extend_schema(
        request={"application/json": ThresholdAimSerializer}, responses=TradeOffSerializer
    )
    @threshold.mapping.post
    def set_threshold(self, request: Request, pk: str) -> Response:
        """Save the threshold for an aim. The model's predictions, file and code follow it."""
        fitted, aim = self.get_object(), ThresholdAimSerializer.read(request.data)
        if not aim:
            raise InputError("Give a threshold, a precision, a recall, or the two costs.")
        reply = _trade_off(fitted, expected := operating_point(fitted, **aim))
        save_threshold(self.user, fitted, expected.threshold)
        return reply


def _trade_off(fitted: Any, expected: Any) -> Response:
    found = trade_off(fitted)
    curve, lift = ([asdict(row) for row in rows] for rows in (found.curve(), found.deciles()))
    return Response({"expected": asdict(expected), "curve": curve, "lift": lift})
