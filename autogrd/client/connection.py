"""Requests to the API: timeouts, retries, pages and errors."""

import json
import random
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from time import sleep
from typing import Any

import httpx

from autogrd import errors
from autogrd.client.credentials import API_PATH, Credentials

TIMEOUT_SECONDS = 120
RETRIES = 4
PAGE_SIZE = 1000
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 120
_CONNECT_SECONDS = 10
_PASSING = {408, 429, 502, 503, 504}
_ERRORS = {
    400: errors.Refused,
    401: errors.AuthenticationError,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.NotReady,
    413: errors.Refused,
    429: errors.RateLimited,
}


class Connection:
    """Any request may be sent twice: results carry keys, and the server recognises the rest."""

    def __init__(
        self, credentials: Credentials, timeout: float = TIMEOUT_SECONDS, retries: int = RETRIES
    ) -> None:
        self.url, self._retries = credentials.url, retries
        self._http = httpx.Client(
            base_url=f"{credentials.url}{API_PATH}/",
            headers={"Authorization": f"Bearer {credentials.token}", "Accept": "application/json"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._send("GET", path, params=_given(query)))

    def post(self, path: str, body: Any = None) -> Any:
        try:
            content = json.dumps(body or {}, allow_nan=False)
        except ValueError:
            raise errors.InputError("NaN and infinity cannot be sent. Leave them out.") from None
        headers = {"Content-Type": "application/json"}
        return self._json(self._send("POST", path, content=content, headers=headers))

    def delete(self, path: str) -> None:
        self._send("DELETE", path)

    def upload(self, path: str, file: Path, fields: Mapping[str, Any]) -> Any:
        form = {
            name: json.dumps(value) if isinstance(value, Mapping) else value
            for name, value in _given(fields).items()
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
        page = self.get(path, **{"page_size": PAGE_SIZE} | query)
        yield from page["results"]
        while page["next"]:
            # Only the query is followed: behind a proxy, the link may name the wrong host.
            page = self.get(path, **httpx.URL(page["next"]).params)
            yield from page["results"]

    def _send(
        self,
        method: str,
        path: str,
        consume: Callable[[httpx.Response], object] = httpx.Response.read,
        **request: Any,
    ) -> httpx.Response:
        failure: errors.ClientError
        attempt = 0
        while True:
            pause = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_PAUSE_SECONDS)
            pause *= random.uniform(0.5, 1)  # so that many clients do not return together
            try:
                with self._http.stream(method, path, **request) as response:
                    if response.is_success:
                        consume(response)
                        return response
                    response.read()
            except httpx.RequestError as error:
                failure = self._unreachable(error)
            else:
                failure = self._failure(response)
                pause = max(pause, _retry_after(response))
                if response.status_code not in _PASSING or pause > LONGEST_PAUSE_SECONDS:
                    raise failure
            if attempt >= self._retries:
                raise failure
            attempt += 1
            sleep(pause)

    def _unreachable(self, error: httpx.RequestError) -> errors.Unreachable:
        cause = re.sub(r"^\[Errno -?\d+\] ", "", str(error)).rstrip(".") or "the connection broke"
        if isinstance(error, httpx.TimeoutException):
            cause = "it timed out"
        return errors.Unreachable(
            f"Cannot reach {self.url} ({cause}): check the address, and that the server is running."
        )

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


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _retry_after(response: httpx.Response) -> float:
    """The seconds that the server asks to wait, which it may give as a date."""
    asked = response.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    try:
        return (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0
