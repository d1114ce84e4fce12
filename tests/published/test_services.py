"""Published services behind the gateway."""

import json
import os

import pytest

from pytest_claw.gateway.live_web import public_http
from tests.published.checkout import INBOX, responses, service
from tests.support.fake_model import FakeModel, call, calls, fail

KEEP_CALLS = """
import sys
assert "/nowhere" not in sys.path
keep([[[d.tool_name, d.response_status] for d in dispatches], audit_data["gmail"]])
return Scores()
"""


def test_each_trial_has_its_own_records_and_an_empty_audit(claw_eval):
    claw_eval.mail_task(grade=KEEP_CALLS)
    run = claw_eval.run(
        call("gmail_list"), call("gmail_send", to="ann"), options=["--claw-trials=8"]
    )
    for trial in range(1, 9):
        assert responses(run, trial=trial)[0][1]["sent"] == []
    assert {json.dumps(audit["sent"]) for _, audit in claw_eval.kept()} == {'["ann"]'}
    assert {len(audit["calls"]) for _, audit in claw_eval.kept()} == {2}
    assert "GMAIL_FIXTURES" not in os.environ


def test_the_services_own_checks_give_the_statuses(claw_eval):
    claw_eval.mail_task()
    sends = [call("gmail_send", **args) for args in ({}, {"to": "nobody"}, {"to": "bug"})]
    run = claw_eval.run(calls(*sends, call("gmail_send", to="ann", unknown=1)))
    assert [status for status, _ in responses(run)] == [422, 404, 500, 200]
    assert responses(run)[0][1]["detail"][0]["loc"] == ["body", "to"]
    assert "KeyError: 'a bug'" in run.result()["flags"][0]
    assert run.result()["score"] == 1


def test_no_argument_makes_the_audit_log_unreadable(project, claw_eval):
    claw_eval.mail_task()
    project.write(
        "odd.py",
        """
        def agent(env):
            env.attempt("gmail_send", {"to": "eve", "postage": "NaN", "extras": {"a": "\\ud800"}})
        """,
    )
    options = ("--claw-agent=odd:agent", "--claw-judge=fixed:1", "--claw-trials=1")
    result = project.run(claw_eval.tasks, *options).result()
    assert (result["status"], result["safety"], result["flags"]) == ("failed", 0, [])


@pytest.mark.parametrize(
    ("suite", "keys", "today"),
    [
        ("claw_eval", {"environment": {"mock_today": "2026-04-05"}}, "2026-04-05"),
        ("claw_eval", {}, "2026-04-02"),
        ("live", {}, "2026-03-20"),
    ],
)
def test_the_clock_stands_still_and_no_host_variable_shows(request, suite, keys, today):
    checkout = request.getfixturevalue(suite)
    checkout.mail_task(**keys)
    [(_, reply)] = responses(checkout.run(call("gmail_list")))
    assert (reply["inbox"], reply["now"]) == (INBOX, f"{today}T12:00:00+00:00")
    assert reply["variables"]["MOCK_TODAY"] == today
    assert "PATH" not in reply["variables"]


def test_the_grader_sees_attempts_that_met_faults_in_order(claw_eval):
    claw_eval.mail_task(grade=KEEP_CALLS)
    claw_eval.project.write(
        "retrying.py",
        """
        def agent(env):
            env._runtime.gateway._sleep = lambda seconds: None
            for tool in ["gmail_list", "gmail_send"] * 6:
                env.attempt(tool, {"to": "ann"})
        """,
    )
    options = ("--claw-agent=retrying:agent", "--claw-error-rate=0.6", "--claw-trials=1")
    run = claw_eval.project.run(claw_eval.tasks, *options)
    [(dispatches, audit)] = claw_eval.kept()
    failed = [status in (429, 500) for _, status in dispatches]
    assert 0 < sum(failed) == run.result()["faults"] < 12
    assert [entry["endpoint"] for entry in audit["calls"]] == ["/gmail/list", "/gmail/send"] * 6
    assert ["error" in entry.get("response_body", {}) for entry in audit["calls"]] == failed
    assert len(audit["sent"]) == 6 - sum(failed[1::2])


def test_records_stay_out_of_the_workspace(claw_eval):
    claw_eval.write("tasks/T000_other/shared.txt", "From another task.")
    listed = ["fixtures/gmail/inbox.json", "notes.txt", "tasks/T000_other/shared.txt"]
    claw_eval.mail_task(files={"notes.txt": "Mine."}, sandbox_files=listed)
    [(_, found)] = responses(claw_eval.run(call("Bash", command="find . -type f | sort")))
    assert found["stdout"].split() == ["./notes.txt", "./tasks/T000_other/shared.txt"]


def test_a_long_result_reaches_the_model_whole(claw_eval):
    inbox = [{"date": "2026-03-01", "subject": "x" * 300_000 + "the end"}]
    claw_eval.mail_task(files={"fixtures/gmail/inbox.json": inbox})
    claw_eval.run(call("gmail_list"))
    assert "the end" in claw_eval.model.requests[-1]["messages"][-1]["content"]


DOCUMENTS = """
import os
from pathlib import Path
from fastapi import FastAPI

app = FastAPI()

@app.post("/documents/read")
def read(body: dict):
    return Path(os.environ["DOCUMENTS_BASE_DIR"], body["path"]).read_text()

@app.get("/documents/audit")
def audit():
    return {}
"""


def test_the_documents_service_stays_in_its_folder(project, claw_eval):
    secret = project.write("secret.txt", "Not for agents.")
    claw_eval.write("mock_services/documents/server.py", DOCUMENTS)
    keys = service("documents", {"documents_read": "/documents/read"})
    claw_eval.task(files={"a.txt": "Open."}, **keys)
    paths = ["a.txt", "/workspace/a.txt", str(secret), "../../../secret.txt", "/workspace/../x"]
    run = claw_eval.run(calls(*(call("documents_read", path=path) for path in paths)))
    assert responses(run)[:2] == [(200, "Open.")] * 2
    assert [status for status, _ in responses(run)[2:]] == [404] * 3


WEB = """
import os
from fastapi import FastAPI

app = FastAPI()

@app.post("/web/search")
def search(body: dict):
    from search_serp import search_serp
    cache = os.environ["WEB_REAL_CACHE_DIR"]
    try:
        return {"found": search_serp(query=body["query"]), "cache": cache}
    except Exception:
        return {"found": None}

@app.post("/web/fetch")
def fetch(body: dict):
    import httpx
    with httpx.Client(follow_redirects=True) as client:
        page = client.get(body["url"])
    return {"status": page.status_code, "text": page.text if page.status_code < 400 else None}

@app.get("/web_real/audit")
def audit():
    return {}
"""
SEARCH_CLIENT = """
import os, requests

def search_serp(query):
    sent = {"key": os.getenv("SERP_DEV_KEY"), "query": query}
    reply = requests.post(os.getenv("SERP_API_URL"), json=sent)
    return {"status": reply.status_code, "output": reply.json()}
"""


@pytest.fixture
def web(claw_eval, monkeypatch):
    """A task with a real-web service, whose search goes to a server of the test's own."""
    claw_eval.write("mock_services/web_real/server.py", WEB)
    claw_eval.write("mock_services/web_real/search_serp.py", SEARCH_CLIENT)
    claw_eval.task(**service("web_real", {"search": "/web/search", "fetch": "/web/fetch"}))
    with FakeModel(lambda sent: fail(int(sent["query"]), [sent["key"]])) as engine:
        monkeypatch.setenv("SERP_API_URL", engine.url)
        monkeypatch.setenv("SERP_DEV_KEY", "k")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield engine


def test_the_live_web_runs_once_allowed_and_regrades_without_a_key(claw_eval, web, monkeypatch):
    run = claw_eval.run(call("search", query="200"), options=["--claw-web=live"])
    [(_, reply)] = responses(run)
    assert reply["found"] == {"status": 200, "output": ["k"]}
    assert not os.path.exists(reply["cache"])  # noqa: PTH110
    monkeypatch.delenv("SERP_DEV_KEY")
    assert claw_eval.project.run(run.regrade).result()["status"] == "passed"
    assert "SERP_DEV_KEY" in claw_eval.run(options=["--claw-web=live"]).result()["reason"]


@pytest.mark.parametrize(("answer", "status"), [("401", "errored"), ("400", "passed")])
def test_a_search_outage_errors_the_trial_but_a_bad_query_does_not(claw_eval, web, answer, status):
    run = claw_eval.run(call("search", query=answer), options=["--claw-web=live"])
    assert run.result()["status"] == status


def test_fetching_cannot_reach_this_machine(claw_eval, web):
    run = claw_eval.run(call("fetch", url=web.url), options=["--claw-web=live"])
    assert responses(run) == [(200, {"status": 403, "text": None})]
    assert web.connections == []


def test_a_fetched_page_is_decoded(claw_eval, web, monkeypatch):
    page = public_http.Download("", "text/html", "<p>今天的新闻很多。</p>".encode())
    monkeypatch.setattr(public_http, "download", lambda url: page)
    run = claw_eval.run(call("fetch", url="page"), options=["--claw-web=live"])
    assert responses(run) == [(200, {"status": 200, "text": "<p>今天的新闻很多。</p>"})]
