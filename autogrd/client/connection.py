"""Requests to the API: timeouts, retries, pages and errors."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
from httpx_retries import Retry, RetryTransport

from autogrd import errors
from autogrd.client.credentials import API_PATH, Credentials
from autogrd.client.network import proxy_for, trusted_certificates
from autogrd.client.replies import Reply, from_json

TIMEOUT_SECONDS = 120
WAIT_SECONDS = 3600  # for a job
RETRIES = 4
PAGE_SIZE = 1000
_CONNECT_SECONDS = 10
_RETRY = Retry(
    allowed_methods=["GET", "POST", "PATCH", "DELETE"],
    status_forcelist=[408, 429, 502, 503, 504],
    backoff_factor=0.25,  # the first pause is at most twice this
    backoff_jitter=0.5,
    max_backoff_wait=120,
)
_ALREADY_DELETED = (
    "DELETE",
    404,
)  # on a retry: an earlier try succeeded, and only its reply was lost
_ERRORS = {
    400: errors.Refused,
    401: errors.AuthenticationError,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.NotReady,
    413: errors.Refused,
    429: errors.RateLimited,
}


class _ReadingTransport(httpx.HTTPTransport):
    """One try. It takes in the body too, so that a reply that is cut short is tried again."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        response = super().handle_request(request)
        response.request = request
        request.extensions["receive"](response)
        return response


class Connection:
    """Any request may be sent twice: results carry keys, and the server recognises the rest."""

    def __init__(
        self,
        credentials: Credentials,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        wait_timeout: float = WAIT_SECONDS,
        progress: bool = True,
    ) -> None:
        self.wait_timeout, self.progress = wait_timeout, progress
        self.url, address = credentials.url, httpx.URL(credentials.url)
        self._proxy = proxy_for(address)
        attempt = _ReadingTransport(trusted_certificates(address), proxy=self._proxy)
        self._http = httpx.Client(
            transport=RetryTransport(attempt, _RETRY.copy_with(total=max(retries, 0))),
            base_url=f"{credentials.url}{API_PATH}/",
            headers={"Authorization": f"Bearer {credentials.token}", "Accept": "application/json"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._send("GET", path, params=given(query)))

    def post(self, path: str, body: Any = None) -> Any:
        return self._write("POST", path, body)

    def patch(self, path: str, body: Any) -> Any:
        return self._write("PATCH", path, body)

    def delete(self, path: str) -> None:
        self._send("DELETE", path)

    def upload(self, path: str, file: Path, fields: Mapping[str, Any]) -> Any:
        form = {
            name: json.dumps(value) if isinstance(value, Mapping) else value
            for name, value in given(fields).items()
        }
        try:
            stream = file.open("rb")
        except OSError as error:
            raise errors.InputError(f"{file} cannot be read: {error.strerror}.") from None
        with stream:  # httpx sends it in pieces, from its start on every try
            return self._json(self._send("POST", path, data=form, files={"file": stream}))

    def download(self, path: str, destination: Path) -> None:
        def save(response: httpx.Response) -> None:
            with destination.open("wb") as file:
                file.writelines(response.iter_bytes())

        self._send("GET", path, save)

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        """Each record once, though those that arrive meanwhile may push it to the next page."""
        page = self.get(path, **{"page_size": PAGE_SIZE} | query)
        seen: set[int] = set()
        while True:
            yield from (each for each in page["results"] if each.get("id") not in seen)
            if not page["next"]:
                return
            seen.update(each["id"] for each in page["results"] if "id" in each)
            # Only the query is followed: behind a proxy, the link may name the wrong host.
            page = self._json(self._send("GET", path, params=httpx.URL(page["next"]).params))

    def records(
        self, kind: type[Reply], path: str, limit: int | None, /, **query: Any
    ) -> list[Reply]:
        pages = self.pages(path, page_size=min(limit or PAGE_SIZE, PAGE_SIZE), **query)
        return [from_json(kind, sent) for sent in islice(pages, limit)]

    def _write(self, method: str, path: str, body: Any) -> Any:
        try:
            content = json.dumps(body or {}, allow_nan=False)
        except ValueError:
            raise errors.InputError("NaN and infinity cannot be sent. Leave them out.") from None
        headers = {"Content-Type": "application/json"}
        return self._json(self._send(method, path, content=content, headers=headers))

    def _send(
        self,
        method: str,
        path: str,
        consume: Callable[[httpx.Response], object] = httpx.Response.read,
        **fields: Any,
    ) -> httpx.Response:
        def receive(response: httpx.Response) -> None:
            (consume if response.is_success else httpx.Response.read)(response)
            if response.is_error and _retry_after(response) > _RETRY.max_backoff_wait:
                raise self._failure(response)

        request = self._http.build_request(method, path, extensions={"receive": receive}, **fields)
        try:
            response = self._http.send(request, stream=True)
        except httpx.RequestError as error:
            raise self._unreachable(error) from None
        was_repeated = response.extensions["retry"].attempts_made > 0
        if response.is_success or (
            was_repeated and (method, response.status_code) == _ALREADY_DELETED
        ):
            return response
        raise self._failure(response)

    def _unreachable(self, error: httpx.RequestError) -> errors.Unreachable:
        cause = re.sub(r"^\[.*?\] | \(_ssl.*", "", str(error)).rstrip(".") or "the connection broke"
        remedy = "check the address, and that the server is running"
        if isinstance(error, httpx.TimeoutException):
            cause = "it timed out"
        elif "certificate" in cause:
            remedy = "add its authority to the system's certificates, or set SSL_CERT_FILE"
        way = f" through the proxy {self._proxy.url}" if self._proxy else ""
        return errors.Unreachable(f"Cannot reach {self.url}{way} ({cause}): {remedy}.")

    def _failure(self, response: httpx.Response) -> errors.ClientError:
        status = response.status_code
        try:
            body = response.json()
            kind = _ERRORS.get(status, errors.ServerError)
            return kind(body["detail"], status, body.get("code", ""), body.get("errors", ()))
        except (ValueError, TypeError, KeyError):  # a proxy's page, or another kind of server
            answer = f"{self.url} answered {status} {response.reason_phrase}".strip()
        if response.next_request:
            elsewhere = str(response.next_request.url).partition(API_PATH)[0]
            return errors.ServerError(f"{answer}: use the address {elsewhere} instead.", status)
        if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            return errors.Refused(f"{answer}: send less, or raise the proxy's limit.", status)
        kind = errors.RateLimited if status == httpx.codes.TOO_MANY_REQUESTS else errors.ServerError
        return kind(f"{answer}: check that an AutoGRD KB is running at this address.", status)

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise self._failure(response) from None


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _retry_after(response: httpx.Response) -> float:
    with suppress(ValueError):
        return _RETRY.parse_retry_after(response.headers.get("Retry-After", ""))
    return 0
