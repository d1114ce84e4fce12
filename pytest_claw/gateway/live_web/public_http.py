"""Downloads a URL that an agent chose, from the public internet only."""

import ipaddress
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import urljoin

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

MAX_BYTES = 5 * 2**20
MAX_SECONDS = 20.0
MAX_REDIRECTS = 5

_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")


class FetchError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Download:
    url: str
    media_type: str
    body: bytes


def download(url: str) -> Download:
    """Gets a URL without cookies or credentials. A proxy would bypass the address check."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        for _ in range(MAX_REDIRECTS + 1):
            target = _parse(url)
            response, body = _get(target, deadline)
            if response.status in _REDIRECTS and (location := response.getheader("Location")):
                url = urljoin(target.url, location)
            elif response.status >= 400:
                raise FetchError(response.status, f"The site answered {response.status}.")
            else:
                return Download(target.url, response.headers.get_content_type(), body)
    except (OSError, HTTPException, ValueError) as error:
        _seconds_left(deadline)
        raise FetchError(502, f"The site cannot be reached: {error}") from None
    raise FetchError(502, "Too many redirects.")


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    # The other IPv6 ranges are local, or wrap an IPv4 address that may be.
    if isinstance(address, ipaddress.IPv6Address) and (
        address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo
    ):
        return False
    return address.is_global and not address.is_multicast


def resolve(host: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _parse(url: str) -> Url:
    url = url.strip()
    try:
        target = parse_url(url if "://" in url else f"https://{url}")
    except LocationParseError:
        target = Url()
    if target.scheme not in _PORTS or not target.host or target.auth:
        raise FetchError(422, "Give an http or https URL, without a user name or password.")
    return target


def _get(target: Url, deadline: float) -> tuple[HTTPResponse, bytes]:
    host, port = str(target.host).strip("[]"), target.port or _PORTS[str(target.scheme)]
    with _connect(host, port, deadline) as plain, closing(HTTPConnection(host, port)) as connection:
        # A socket's timeout starts again with each byte, so a timer ends a slow reply.
        watchdog = threading.Timer(_seconds_left(deadline), _shut_down, [plain])
        watchdog.start()
        try:
            connection.sock = plain.dup()
            if target.scheme == "https":
                connection.sock = _tls().wrap_socket(connection.sock, server_hostname=host)
            headers = {"Host": str(target.netloc), "User-Agent": "Mozilla/5.0 (pytest-claw)"}
            connection.request("GET", target.request_uri, headers=headers)
            with connection.getresponse() as response:
                body = response.read(MAX_BYTES + 1) if response.status < 300 else b""
        finally:
            watchdog.cancel()
    _seconds_left(deadline)
    if len(body) > MAX_BYTES:
        raise FetchError(413, f"The page is larger than {MAX_BYTES / 2**20:g} MiB.")
    return response, body


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    """Connects to the very address that was checked, so a second DNS answer cannot differ."""
    addresses = [address for address in resolve(host) if is_public(address)]
    if not addresses:
        raise FetchError(403, f"{host} is not on the public internet.")
    for address in addresses[:-1]:
        with suppress(OSError):
            share = _seconds_left(deadline) / len(addresses)
            connection = socket.create_connection((address, port), share)
            connection.settimeout(MAX_SECONDS)
            return connection
    return socket.create_connection((addresses[-1], port), _seconds_left(deadline))


def _seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise FetchError(504, f"The site took longer than {MAX_SECONDS:g} seconds.")
    return left


def _shut_down(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
