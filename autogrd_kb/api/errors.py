"""The one shape of every error: `{code, detail, errors: [{row, field, message}]}`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.core import exceptions as django
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, views
from rest_framework.response import Response

from autogrd_kb.datasets.errors import DatasetNotReady
from autogrd_kb.jobs.control import QueueFull
from ranking.results.problems import Problem, RowsRefused
from ranking.vocabulary.errors import InputError

PROBLEMS_LISTED = 1_000
RETRY_SECONDS = 30
CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "not_ready",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
}


def body(status: int, detail: object, problems: Sequence[Problem] = ()) -> dict[str, Any]:
    # A message may quote the request, and that may hold text which UTF-8 cannot.
    text = str(detail).encode(errors="replace").decode()
    return {"code": CODES.get(status, "error"), "detail": text, "errors": listed(problems)}


def listed(problems: Sequence[Problem]) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in problems[:PROBLEMS_LISTED]]


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Errors of the database and the disk pass through, to the middleware that knows them."""
    match error:
        case DatasetNotReady(dataset=dataset):
            state = {"status": dataset.status, "error": dataset.error}
            return Response({**body(409, error), **state}, 409)
        case QueueFull():
            return Response(body(429, error), 429, headers={"Retry-After": str(RETRY_SECONDS)})
        case RowsRefused(problems=problems):
            return Response(body(400, error, problems), 400)
        case InputError() | django.SuspiciousOperation():
            return Response(body(400, error), 400)
        case exceptions.ValidationError(detail=detail):
            found = list(_flatten(detail))
            return Response(body(400, " ".join(map(str, found[:5])), found), 400)
        case Http404() | django.ObjectDoesNotExist():
            return Response(body(404, "There is no such record, or you may not see it."), 404)
    response = views.exception_handler(error, context)
    if response is not None:
        response.data = body(response.status_code, response.data["detail"])
    return response


def _flatten(detail: Any, field: str | None = None, row: int | None = None) -> Iterator[Problem]:
    if isinstance(detail, str):
        yield Problem(row, field, str(detail))
        return
    for place, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if isinstance(place, int):
            yield from _flatten(inner, field, row if isinstance(inner, str) else place)
        elif place == "non_field_errors":
            yield from _flatten(inner, field, row)
        else:
            yield from _flatten(inner, f"{field}.{place}" if field else place, row)


@csrf_exempt
def unknown_address(request: HttpRequest) -> HttpResponse:
    detail = "There is no such address. They end with a slash, and /api/v1/docs/ lists them."
    return JsonResponse(body(404, detail), status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.server_error(request)
    return JsonResponse(body(500, "The server failed. Its log has the cause."), status=500)
