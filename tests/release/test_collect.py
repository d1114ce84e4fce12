import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from pytest_claw.cli import main
from pytest_claw.release import signals
from pytest_claw.release.demand import clawhub
from pytest_claw.release.signals_folder import SignalsFolder


def skill(number, **changes):
    names = {"slug": f"s{number}", "displayName": f"Skill {number}"}
    texts = {"summary": f"Does job {number}.", "description": None}
    return names | texts | {"stats": {"downloads": 10_000 - number}} | changes


class Listing(BaseHTTPRequestHandler):
    """ClawHub's documented behaviour. `steps` holds each reply's page length, or a refusal."""

    def do_GET(self):
        hub, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        hub.queries.append(query)
        valid = address.path == "/api/v1/skills" and 1 <= int(query.get("limit", 25)) <= 200
        step = (hub.steps.pop(0) if hub.steps else 200) if valid else (400, {})
        status, headers, body = 200, {}, "Plain text"
        if isinstance(step, tuple):
            status, headers = step
        else:
            start = int(query.get("cursor", "at 0")[3:])
            end = start + min(step, int(query["limit"]))
            cursor = f"at {end}" if end < len(hub.skills) else None
            body = json.dumps({"items": hub.skills[start:end], "nextCursor": cursor})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Listing) as server:
        server.skills = [skill(number) for number in range(700)]
        server.steps, server.queries, server.waits = [], [], []
        site = f"--site=http://127.0.0.1:{server.server_port}"
        server.command = ("collect", "clawhub", site, "--out=snap")
        monkeypatch.setattr(clawhub, "time", SimpleNamespace(sleep=server.waits.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def saved():
    return [tuple(vars(signal).values()) for signal in SignalsFolder(Path("snap")).signals()]


def test_short_pages_and_rate_limits_lose_nothing(release, hub):
    hub.steps = [120, (429, {"Retry-After": "7"}), 0, 3, (503, {}), 200]
    release.text(*hub.command)
    assert [row[0] for row in saved()] == [f"s{number}" for number in range(500)]
    assert hub.waits == [7, 1]
    assert {query["sort"] for query in hub.queries} == {"downloads"}


def test_null_fields_and_repeats(release, hub):
    hub.skills = [
        skill(1, summary=None, description="The\nlong text"),
        skill(2, summary=None, displayName=None),
        skill(1),
        skill(3, stats=None),
    ]
    hub.steps = [2]
    release.text(*hub.command)
    assert saved() == [
        ("s1", "Skill 1", "The long text", 9999),
        ("s2", "s2", "", 9998),
        ("s3", "Skill 3", "Does job 3.", 0),
    ]


def test_an_interrupted_collection_goes_on_from_its_page(release, hub):
    hub.steps = [200, *[(429, {"Retry-After": "1"})] * clawhub.ATTEMPTS]
    assert "429 (Plain text), 6 times" in release.refusal(*hub.command)
    assert not Path("snap/signals.jsonl").exists()
    hub.queries.clear()
    release.text(*hub.command)
    assert hub.queries[0]["cursor"] == "at 200"
    assert len(saved()) == 500
    assert "already holds a snapshot" in release.refusal(*hub.command)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([(404, {})], "answered 404"),
        ([(200, {})], "did not answer with a listing"),
        ([(429, {"Retry-After": "86400"})], "a wait of 86400 s"),
        ([0] * 100, "no new skill"),
    ],
)
def test_a_server_that_does_not_deliver(release, hub, steps, cause):
    hub.steps = steps
    assert cause in release.refusal(*hub.command)
    assert hub.waits == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,title,text,count\nb,Log in,Locked,7\na,Refund,Twice,1200\n"),
        (
            "a.csv",
            "\ufeffRequests\r\n\r\nID;Subject;Body;Count\r\na;Refund;Twice;1.200\r\n;;;\r\n"
            "b;Log in;Locked;7\r\nTotal;;;1.207\r\n",
        ),
        ("a.csv", 'id,name,text,weight\na,Refund,Twice,"1,200.0"\nb,Log in,Locked,7\n'),
        (
            "a.jsonl",
            '{"id": "a", "Name": "Refund", "text": "Twice", "weight": 1200}\r\n\n'
            '{"id": "b", "name": "Log in", "text": "Locked", "weight": 7.0}',
        ),
    ],
)
def test_files_as_people_save_them(release, name, content):
    Path(name).write_bytes(content.encode())
    release.text("collect", name, "--out=snap")
    assert saved() == [("a", "Refund", "Twice", 1200), ("b", "Log in", "Locked", 7)]


def test_columns_can_be_named_and_rows_count_once(release):
    Path("a.csv").write_text("Anliegen,Kunde\nRechnung,Ada\nRechnung,Bo\n")
    release.text("collect", "a.csv", "--text=anliegen", "--date=6 April 2026")
    found = SignalsFolder(Path("demand/2026-04-06")).signals()
    assert [(signal.text, signal.weight) for signal in found] == [("Rechnung", 1)] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,weight\nx,1.234\n", "line 2: '1.234' can mean 1.234 or 1234"),
        ("a.csv", "text,count\nx,1\ny,-3\n", "line 3: '-3' is not an amount"),
        ("a.csv", "text,count\nx,\n", "line 2: 'count' is empty"),
        ("a.csv", "id,text\n1,x\n1,y\n", "line 3: the id '1' is also on line 2"),
        ("a.csv", "text\n", "has no signals"),
        ("a.csv", "text\nw\nx\ny\nz\n", "limit of 3 signals"),
        ("a.jsonl", '{"text": "x"}\n[1]\n', "line 2: not JSON Lines"),
        ("a.jsonl", '{"text": "x", "weight": NaN}\n', "line 1: 'nan' is not an amount"),
        ("a.jsonl", '{"words": "x"}\n', "--text=COLUMN"),
    ],
)
def test_bad_files_name_the_cause(release, monkeypatch, name, content, cause):
    monkeypatch.setattr(signals, "MAX_SIGNALS", 3)
    Path(name).write_text(content)
    message = release.refusal("collect", name)
    assert name in message
    assert cause in message
    assert not Path("demand").exists()


def test_the_next_command_can_be_pasted(release, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "20")
    Path("requests.csv").write_text("text\nReset my password.\n")
    assert main(["release", "collect", "requests.csv", "--out=my demand"]) == 0
    assert capsys.readouterr().out.endswith("\nNext: claw release cluster 'my demand'\n")


def test_two_publishers_may_use_one_slug(release, hub):
    first, second = skill(1, createdAt=5), skill(2, slug="s1", createdAt=6)
    hub.skills, hub.steps = [first, second, first | {"stats": {"downloads": 1}}], [1, (403, {})]
    assert main(["release", *hub.command]) != 0
    release.text(*hub.command)
    assert saved() == [
        ("s1", "Skill 1", "Does job 1.", 9999),
        ("s1~2", "Skill 2", "Does job 2.", 9998),
    ]
