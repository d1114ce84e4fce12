"""HTTPS and proxies, on the transport that uses urllib3's pool itself."""

import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_claw.errors import ProviderError
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import load_config
from tests.support.fake_model import say

HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """With its key, for 127.0.0.1 and m.invalid."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    request = "openssl req -x509 -nodes -subj /CN=m -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    names = "-addext", "subjectAltName=IP:127.0.0.1,DNS:m.invalid"
    made = [*request.split(), *names, "-keyout", "-"]
    path.write_bytes(subprocess.run(made, capture_output=True, check=True).stdout)
    return path


@pytest.fixture
def server(serve, certificate, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE", "_CERT_FILE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLAW_API_KEY", "the-models-key")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return serve(say("Hello"), tls=context)


@pytest.fixture
def proxy(server, monkeypatch):
    """Tunnels every CONNECT to `server`, and lists what each said."""
    seen = []

    class Tunnel(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            seen.append((self.path, self.headers))
            with socket.create_connection(("127.0.0.1", server.port)) as far, suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                ends = {far: self.connection, self.connection: far}
                while piece := (end := select.select(ends, [], [])[0][0]).recv(2**16):
                    ends[end].sendall(piece)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:secret@127.0.0.1:{running.server_port}")
        yield seen
        running.shutdown()


def client(url, control):
    return ModelClient(load_config(None).resolve(f"m@{url}", "agent"), control)


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_trusted_server_gets_all_calls_on_one_connection(
    server, certificate, control, monkeypatch, variable
):
    monkeypatch.setenv(variable, str(certificate))
    model = client(server.url, control)
    assert [model.complete(HI).text for _ in range(3)] == ["Hello"] * 3
    assert len(server.connections) == 1


def test_an_unknown_certificate_gets_no_key(server, control):
    with pytest.raises(ProviderError, match="certificate verify failed"):
        client(server.url, control).complete(HI)
    assert not server.requests


def test_a_certificate_for_another_name_gets_no_key(
    server, proxy, certificate, control, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with pytest.raises(ProviderError, match=r"not valid for 'other\.invalid'"):
        client("https://other.invalid/v1", control).complete(HI)
    assert not server.requests


def test_a_proxy_and_the_server_each_get_only_their_own_key(
    server, proxy, certificate, control, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert client("https://m.invalid/v1", control).complete(HI).text == "Hello"
    [(address, to_proxy)], [to_server] = proxy, server.headers
    names = "Authorization", "Proxy-Authorization"
    assert (address, server.paths) == ("m.invalid:443", ["/v1/chat/completions"])
    assert [to_proxy[name] for name in names] == [None, "Basic bWU6c2VjcmV0"]
    assert [to_server[name] for name in names] == ["Bearer the-models-key", None]
