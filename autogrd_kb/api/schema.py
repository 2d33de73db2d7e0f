"""The OpenAPI schema. The shapes of advice and reports are derived from their dataclasses."""

import dataclasses
from collections.abc import Mapping, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent

from ranking.results.problems import Problem

JsonSchema = dict[str, Any]

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean"}


def schema_of(hint: Any, **more: JsonSchema) -> JsonSchema:
    """The schema of what `dataclasses.asdict` makes of this type, with `more` properties."""
    origin, arguments = get_origin(hint), get_args(hint)
    if dataclasses.is_dataclass(hint):
        hints = get_type_hints(hint)
        fields = dataclasses.fields(hint)
        missing = dataclasses.MISSING
        return {
            "type": "object",
            "properties": {field.name: schema_of(hints[field.name]) for field in fields} | more,
            "required": [f.name for f in fields if f.default is f.default_factory is missing],
        }
    if origin is UnionType:
        (kind,) = (argument for argument in arguments if argument is not NoneType)
        return {**schema_of(kind), "nullable": True}
    if origin in (tuple, list, Sequence):
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {"type": "string", "enum": [member.value for member in hint]}
    return {"type": _PLAIN[hint]} if hint in _PLAIN else {}


@dataclasses.dataclass(frozen=True)
class Error:
    code: str
    detail: str
    errors: list[Problem]
    status: str = ""  # these two are the dataset's, in a 409
    error: str = ""


class SchemaWithErrors(AutoSchema):
    """Adds the error that any operation can answer with."""

    def get_operation(self, *args: Any, **kwargs: Any) -> JsonSchema | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = ResolvedComponent("Error", ResolvedComponent.SCHEMA, schema_of(Error), "Error")
            self.registry.register_on_missing(error)
            content = {"application/json": {"schema": error.ref}}
            operation["responses"] |= {
                "4XX": {"description": "Refused. `detail` says why.", "content": content},
                "5XX": {"description": "The server is in trouble.", "content": content},
            }
        return operation


def blank_forms(result: JsonSchema, **context: Any) -> JsonSchema:
    """Left to itself, the docs page fills a form's fields with "string", and sends them all."""
    for component in result["components"]["schemas"].values():
        fields = component.get("properties", {}).values()
        if any(field.get("format") == "binary" for field in fields):
            for field in fields:
                field.setdefault("example", [] if field.get("type") == "array" else "")
    return result


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "autogrd_kb.api.access.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> JsonSchema:
        return {"type": "http", "scheme": "bearer"}
