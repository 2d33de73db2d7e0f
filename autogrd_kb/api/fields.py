"""The strict pieces that requests are checked with."""

import difflib
import math
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

import django_filters
from django import forms
from django.utils import timezone
from django_filters.fields import IsoDateTimeField
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from autogrd_kb.api.schema import schema_of
from ranking.profiles.codec import profile_from_json
from ranking.profiles.profile import Profile
from ranking.vocabulary.errors import InputError

LARGEST_ID = 2**63 - 1
MAX_NAMED = 100


def unknown_field(name: str, known: Collection[str], what: str = "field") -> str:
    near = difflib.get_close_matches(name[:100].lower(), known, n=1)
    remedy = f"Did you mean {near[0]!r}?" if near else f"The {what}s are: {', '.join(known)}."
    return f"There is no such {what}. {remedy}"


def printable(name: str) -> str:
    return name[:100].encode(errors="replace").decode()


def refuse_unknown(given: Iterable[str], known: Collection[str], what: str = "field") -> None:
    if unknown := sorted(name for name in given if name not in known)[:MAX_NAMED]:
        raise serializers.ValidationError(
            {printable(name): unknown_field(name, known, what) for name in unknown}
        )


class StrictSerializer(serializers.Serializer):
    """Refuses a field that it does not know: a misspelt `visibility` must not pass unseen."""

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown(data, self.fields)
        return super().to_internal_value(data)


class FiniteFloatField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if not math.isfinite(number):
            self.fail("invalid")
        return number


@extend_schema_field(schema_of(dict[str, str]))
class TextMappingField(serializers.JSONField):
    """An object of strings, which in a form is sent as JSON text."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        mapping = super().to_internal_value(data)
        if not isinstance(mapping, dict):
            raise serializers.ValidationError("Send a JSON object whose values are strings.")
        text = serializers.CharField(trim_whitespace=False).run_validation
        return {text(key): text(value) for key, value in mapping.items()}


PROFILE_SCHEMA = schema_of(Profile, format={"type": "integer"})


@extend_schema_field(PROFILE_SCHEMA)
class ProfileField(serializers.Field):
    def to_internal_value(self, data: Any) -> Profile:
        try:
            return profile_from_json(data)
        except InputError as error:
            raise serializers.ValidationError(
                str(error).encode(errors="replace").decode()
            ) from None


def described(hint: Any, **options: Any) -> serializers.JSONField:
    """A read-only JSON field, with the schema of the Python type that it was made from."""
    field = extend_schema_field(schema_of(hint))(type("Described", (serializers.JSONField,), {}))
    return field(read_only=True, **options)


@extend_schema_field(OpenApiTypes.INT)
class IdFilter(django_filters.Filter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=0, max_value=LARGEST_ID, **options)


class _LocalTimeField(IsoDateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        """In the server's zone, since PostgreSQL takes no offset of 16 hours or more."""
        try:
            return (moment := super().to_python(value)) and timezone.localtime(moment)
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid") from None


class TimeFilter(django_filters.IsoDateTimeFilter):
    field_class = _LocalTimeField
