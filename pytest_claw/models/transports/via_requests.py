"""The transport for OpenAI-compatible servers."""

import os
import re
import time
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Message
from pytest_claw.models.defaults import cache_points
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports.transport import (
    STREAM,
    HistoryEncoder,
    Patience,
    Received,
    check_size,
    decode_reply,
    encode_request,
)

_CONNECT_SECONDS = 20.0
_KEPT_CONNECTIONS = 1024
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class RequestsTransport:
    """Sends through a pool and not a Session, which would follow redirects, read ~/.netrc,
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
        self.listing: Mapping[str, Any] = {}
        self._model = spec.model
        self._headers = dict(self._template.headers.lower_items())
        self._headers.pop("content-length", None)
        self._history = HistoryEncoder()
        local = _LOOPBACK.fullmatch(parts.hostname or "")
        self._proxies = {} if local else requests.utils.get_environ_proxies(url)
        self._verify = os.getenv("REQUESTS_CA_BUNDLE") or os.getenv("SSL_CERT_FILE") or True

    def accepted(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return parameters

    def has_price(self) -> bool:
        return False

    def supports_vision(self) -> bool | None:
        return None

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        fields = {"model": self._model, **request}
        fields.pop("extra_headers", None)
        if fields.pop("stream", False):
            fields = STREAM | fields
        if mark := fields.pop("cache_control", None):
            fields["messages"] = _marked(fields["messages"], mark)
        fields |= fields.pop("extra_body", {})
        return Received(self.chat(fields, timeout, {}))

    def chat(self, fields: dict[str, Any], timeout: float, headers: Mapping[str, str]) -> Any:
        """The reply to the next request of this thread's conversation. Raises Failure."""
        return decode_reply(*self.post(self._history.encode(fields), timeout, headers))

    def post(
        self,
        fields: dict[str, Any] | bytes,
        timeout: float,
        headers: Mapping[str, str],
        on_events: Callable[[], None] = lambda: None,
    ) -> tuple[int, bytes, Mapping[str, str]]:
        """The status, content and headers of one response. Raises Failure if there is none.

        `on_events` is called whenever more of a streamed reply has come.
        """
        body = fields if isinstance(fields, bytes) else encode_request(fields)
        patience, deadline, streams = Patience(timeout), time.monotonic() + timeout, False
        try:
            with self._open(
                body=body,
                headers=self._headers | {name.lower(): value for name, value in headers.items()},
                timeout=urllib3.Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout),
            ) as response:
                streams = response.status < 400 and patience.is_for(response.headers)
                content = bytearray()
                while piece := response.read1(2**16, decode_content=True):
                    content += piece
                    check_size(content)
                    # A socket's timeout starts anew with each byte, which suits only a stream.
                    if streams:
                        patience.renew()
                        on_events()
                    elif time.monotonic() > deadline:
                        raise TimeoutError
        except (OSError, urllib3.exceptions.HTTPError) as error:
            if _is_timeout(error):
                raise patience.failure() from None
            detail = f"the connection failed: {_root(error)}"
            raise Failure(Kind.TRANSIENT, detail, broke_off=streams) from None
        return response.status, bytes(content), response.headers

    @cached_property
    def _open(self) -> Callable[..., urllib3.BaseHTTPResponse]:
        """Sends a body. requests would work all this out again for each call."""
        adapter: Any = HTTPAdapter(pool_maxsize=_KEPT_CONNECTIONS)
        request = self._template
        pool = adapter.get_connection_with_tls_context(request, self._verify, self._proxies)
        adapter.cert_verify(pool, request.url, self._verify, None)
        return partial(
            pool.urlopen,
            "POST",
            adapter.request_url(request, self._proxies),
            retries=urllib3.Retry(False),
            redirect=False,
            assert_same_host=False,
            preload_content=False,
        )


def _is_timeout(error: Exception) -> bool:
    """urllib3 counts a refused connection among its timeouts."""
    if isinstance(error, urllib3.exceptions.NewConnectionError):
        return False
    return isinstance(error, urllib3.exceptions.TimeoutError | TimeoutError)


def _marked(messages: list[Message], mark: dict[str, str]) -> list[Message]:
    """The messages with cache marks, where OpenRouter and other gateways to Claude take them."""
    marked = list(messages)
    for index in cache_points(messages):
        if content := messages[index].get("content"):
            *parts, last = [{"type": "text", "text": content}] if type(content) is str else content
            marked[index] = messages[index] | {"content": [*parts, last | {"cache_control": mark}]}
    return marked


def _root(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
