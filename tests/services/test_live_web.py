"""Nothing here leaves the machine: the resolver and the search are fakes, and the site is local."""

import socket
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from pytest_claw.errors import ServiceError
from pytest_claw.gateway import live_web
from pytest_claw.gateway.live_web import public_http
from pytest_claw.gateway.live_web.public_http import FetchError, download, is_public

STORY = "深圳的茶叶价格在四月上涨了百分之十二，商家说这是因为春天的雨水太少。" * 8
ARTICLE = f"""<html><head><meta charset="gbk"><title>茶叶</title></head><body>
<script>track()</script><article><p>{STORY}</p></article></body></html>""".encode("gbk")
# The fake resolver's stand-in for a public address. The connection is led to the local site.
OUTSIDE = "outside"


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.headers["Host"], self.path))
        kind, _, rest = self.path[1:].partition("/")
        with suppress(OSError):
            if kind == "drip":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nX: ")
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b"x")
                return
            self.send_response(302 if kind in ("to", "loop") else int(rest or 200))
            location = rest.replace("%5B", "[").replace("%5D", "]")
            self.send_header("Location", location or self.path)
            self.send_header("Content-Type", "image/png" if kind == "png" else "text/html")
            self.end_headers()
            self.wfile.write(ARTICLE)

    def log_message(self, *args):
        pass


@pytest.fixture
def site(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.requests, server.dialled, server.closing = [], [], threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    connect = socket.create_connection

    def dial(address, timeout):
        server.dialled.append(address[0])
        return connect(server.server_address, timeout)

    def resolve(host):
        answers = {"site.test": [OUTSIDE], "mixed.test": ["127.0.0.1", OUTSIDE]}
        if host == "rebind.test" and not server.dialled:
            return [OUTSIDE]
        if host == "gone.test":
            raise socket.gaierror("no such name")
        return answers.get(host, ["127.0.0.1"])

    monkeypatch.setattr(socket, "create_connection", dial)
    monkeypatch.setattr(public_http, "resolve", resolve)
    monkeypatch.setattr(public_http, "is_public", lambda a: a == OUTSIDE or is_public(a))
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def status_of(url):
    with pytest.raises(FetchError) as failure:
        download(url)
    return failure.value.status


def test_only_global_addresses_are_public():
    local = """127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1
        ::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::"""
    assert [address for address in local.split() if is_public(address)] == []
    assert all(map(is_public, ["11.0.0.1", "2400::1"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "inside.test"])
def test_a_local_address_is_refused_directly_and_after_a_redirect(site, host):
    url = f"http://{host}:{site.server_port}/"
    assert status_of(url) == 403
    assert site.dialled == []
    assert status_of(f"http://site.test/to/{url}") == 403
    assert site.dialled == [OUTSIDE]


def test_only_the_checked_address_is_dialled(site):
    assert download("http://rebind.test/").body == ARTICLE
    assert status_of("http://rebind.test/") == 403
    assert download("http://mixed.test/").body == ARTICLE
    assert site.dialled == [OUTSIDE, OUTSIDE]


def test_a_redirect_is_followed_without_a_proxy(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.test")
    assert download("http://site.test/to//page?q=茶").url == "http://site.test/page?q=%E8%8C%B6"
    assert site.requests[-1] == ("site.test", "/page?q=%E8%8C%B6")


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("ftp://site.test/", 422),
        ("http://user:pass@site.test/", 422),
        ("http://[", 422),
        ("", 422),
        ("http://site.test/to/ftp://site.test/", 422),
        ("http://gone.test/", 502),
        ("http://site.test/loop", 502),
        ("https://site.test/", 502),
        ("http://site.test/status/404", 404),
    ],
)
def test_a_bad_url_is_the_agents_error(site, url, status):
    assert status_of(url) == status


def test_size_and_time_are_capped(site, monkeypatch):
    monkeypatch.setattr(public_http, "MAX_BYTES", 100)
    assert status_of("http://site.test/") == 413
    monkeypatch.setattr(public_http, "MAX_SECONDS", 0.2)
    assert status_of("http://site.test/drip") == 504


def test_webfetch_gives_the_text_of_a_live_page(site, start):
    pytest.importorskip("trafilatura")
    web = start("web", {}, live=True)
    page = web.WebFetch(url="http://site.test/")
    assert (page["title"], page["content"]) == ("茶叶", STORY)
    assert list(web.state["fetched"]) == ["http://site.test/"]
    paths = ("png", "status/405", "status/599", "to/http://inside.test/")
    assert [web.WebFetch(url=f"http://site.test/{path}") for path in paths] == [415, 405, 502, 403]


def fake_search(monkeypatch, answers, url="http://site.test/"):
    def text(query, max_results):
        if not answers(query):
            raise RuntimeError("No results found.")
        return [{"title": query, "href": url, "body": "An excerpt."}]

    library = SimpleNamespace(DDGS=lambda timeout: SimpleNamespace(text=text))
    monkeypatch.setitem(sys.modules, "ddgs", library)


def test_a_query_without_results_is_no_outage(start, monkeypatch):
    fake_search(monkeypatch, lambda query: query != "zzz")
    web = start("web", {}, live=True)
    assert web.WebSearch(query="tea")["results"][0]["url"] == "http://site.test/"
    assert web.WebSearch(query="zzz") == {"results": []}


def test_a_search_that_answers_nothing_is_an_outage(start, monkeypatch):
    fake_search(monkeypatch, lambda query: False)
    with pytest.raises(ServiceError):
        start("web", {}, live=True).WebSearch(query="tea")


@pytest.mark.parametrize("query", ["tea", "zzz"])
def test_a_search_that_only_encyclopaedias_answer_is_an_outage(start, monkeypatch, query):
    fake_search(monkeypatch, lambda query: query != "zzz", "https://en.wikipedia.org/wiki/Tea")
    with pytest.raises(ServiceError, match="every search engine is blocked"):
        start("web", {}, live=True).WebSearch(query=query)


def test_only_the_live_web_needs_the_extra(start, monkeypatch):
    monkeypatch.setattr(live_web, "find_spec", lambda name: None)
    service = start("web").service
    assert service.missing({}) is None
    assert "pip install" in service.missing({"live": True})
