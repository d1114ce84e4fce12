"""The transport for OpenAI-compatible servers."""

import os
import re
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from pytest_claw.errors import InputError
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transport import Received, decode_reply, encode_request

MAX_REPLY_BYTES = 64 * 2**20
_CONNECT_SECONDS = 20.0
_KEPT_CONNECTIONS = 1024
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class RequestsTransport:
    """Sends through an adapter and not a Session, which would follow redirects, read ~/.netrc,
    share cookies between trials and scan the environment on every call."""

    def __init__(self, spec: ModelSpec, route: str = "/chat/completions") -> None:
        parts = urlsplit(spec.url or "")
        path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix(route) + route
        url = parts._replace(path=path).geturl()
        headers = {"Content-Type": "application/json", "User-Agent": "pytest-claw"}
        if key := spec.key():
            headers["Authorization"] = f"Bearer {key}"
        headers |= spec.params.get("extra_headers", {})
        try:
            self._template = requests.Request("POST", url, headers).prepare()
        except ValueError:
            raise InputError(f"{spec.label}: its address or `extra_headers` is invalid.") from None
        self._model = spec.model
        self._adapter = HTTPAdapter(pool_maxsize=_KEPT_CONNECTIONS)
        local = _LOOPBACK.fullmatch(parts.hostname or "")
        self._proxies = {} if local else requests.utils.get_environ_proxies(url)
        self._verify = os.getenv("REQUESTS_CA_BUNDLE") or os.getenv("SSL_CERT_FILE") or True

    def has_price(self) -> bool:
        return False

    def supports_vision(self) -> bool | None:
        return None

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        fields = {"model": self._model, **request}
        fields.pop("extra_headers", None)
        fields |= fields.pop("extra_body", {})
        return Received(decode_reply(*self.post(fields, timeout, {})))

    def post(
        self,
        fields: dict[str, Any],
        timeout: float,
        headers: Mapping[str, str],
        on_events: Callable[[], None] | None = None,
    ) -> tuple[int, bytes, Mapping[str, str]]:
        """The status, content and headers of one response. Raises Failure if there is none.

        `on_events` is called whenever more of a streamed reply has come.
        """
        prepared = self._template.copy()
        prepared.headers.update(headers)
        prepared.prepare_body(encode_request(fields), None)
        deadline = time.monotonic() + timeout
        try:
            with self._adapter.send(
                prepared,
                timeout=(min(timeout, _CONNECT_SECONDS), timeout),
                verify=self._verify,
                proxies=self._proxies,
            ) as response:
                streams = response.ok and "event-stream" in response.headers.get("content-type", "")
                content = _read(response, deadline, on_events if streams else None)
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError):
            raise Failure(Kind.TIMEOUT, f"no reply within {timeout:g} s") from None
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise Failure(Kind.TRANSIENT, f"the connection failed: {_root(error)}") from None
        return response.status_code, content, response.headers


def _read(
    response: requests.Response, deadline: float, on_more: Callable[[], None] | None
) -> bytes:
    """A socket's timeout starts anew with each byte, so a trickle needs a deadline too."""
    content = bytearray()
    while chunk := response.raw.read1(2**16, decode_content=True):
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise Failure(Kind.TRANSIENT, f"the reply exceeds {MAX_REPLY_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise TimeoutError
        if on_more:
            on_more()
    return bytes(content)


def _root(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
