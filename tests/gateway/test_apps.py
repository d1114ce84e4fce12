"""A team's own WSGI or ASGI app behind the gateway."""

import pytest

from pytest_claw.trial.loaded import _code_hash

FLASK = '''
import os, sqlite3
from contextlib import closing
from flask import Flask, request

def create_app():
    app, seen = Flask(__name__), []

    @app.post("/orders/<int:id>/refunds")
    def refund(id):
        """Refund an order."""
        if request.headers.get("Authorization") != "Bearer own-key":
            return {"error": "Who are you?"}, 401
        seen.append(id)
        with closing(sqlite3.connect(os.environ["DB"])) as db, db:
            db.execute("INSERT INTO refunds VALUES (?, ?)", (id, request.json["amount"]))
        return {"seen": len(seen)}, 201

    @app.put("/carts/<any(all,old):which>")
    def empty_carts(which):
        return which

    @app.put("/carts/<name>")
    def save_cart(name):
        return name

    @app.route("/orders/<name>", methods=["GET", "DELETE"])
    def order(name):
        return "", 204

    return app
'''
FASTAPI = """
import asyncio
from contextlib import asynccontextmanager
from fastapi import APIRouter, BackgroundTasks, FastAPI, Request
from fastapi.middleware.gzip import GZipMiddleware
from pydantic import BaseModel

STATE, router = {}, APIRouter()

class Refund(BaseModel):
    amount: int

async def book(entry):
    await asyncio.sleep(0.2)
    STATE["refunds"].append(entry)

@router.post("/orders/{id}/refunds", status_code=201)
def refund(id: int, body: Refund, later: BackgroundTasks, request: Request, note: str = ""):
    later.add_task(book, [id, body.amount, note])
    return {"bank": request.state.bank}

@router.delete("/files/{name:path}", include_in_schema=False)
def remove(name: str):
    return name

@router.delete("/files/drafts/{name}")
def never_reached(name: str):
    return name

@asynccontextmanager
async def lifespan(app):
    STATE["refunds"] = []
    yield {"bank": "open"}

app = FastAPI(lifespan=lifespan)
app.include_router(router, prefix="/v1")
app.add_middleware(GZipMiddleware, minimum_size=1)
"""
PLAIN = """
def app(environ, start_response):
    start_response("200 OK", [])
    return [environ["REQUEST_METHOD"].encode()]
"""
AGENT = """
import requests

def run(env):
    url, http = env.serve().service_url("shop"), requests.Session()
    http.trust_env, http.headers["Authorization"] = False, "Bearer own-key"
    {}
"""
GRADER = """
@rubric
def refunds(audit, services):
    assert services["shop"].initial == {"refunds": []}
    assert services["shop"].state == {"refunds": [{"id": 7, "amount": 5}]}
    assert [(c.args, c.response) for c in audit.calls("shop_refund") if c.ok] == [
        ({"id": 7, "amount": 5}, {"seen": 1})
    ]
"""
ON_FLASK = {"app": "shop.main:create_app()", "data": "shop.sql", "env": {"DB": "${data}"}}


@pytest.fixture
def run_app(project):
    def run(code, settings, agent="pass", *options):
        project.write("src/shop/main.py", code)
        project.write("agent.py", AGENT.format(agent.strip()))
        files = {"shop.sql": "CREATE TABLE refunds (id, amount);"}
        project.task(grader=GRADER, files=files, services={"shop": settings})
        return project.run("--claw-agent=agent:run", "--claw-trials=1", *options)

    return run


def outcomes(run):
    return [(call["tool"], call["status"]) for call in run.audit()["calls"]]


def test_each_trial_has_its_own_memory_and_database(project, run_app):
    agent = 'while not http.post(f"{url}/orders/7/refunds", json={"amount": 5}).ok: pass'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pytest_claw.control.RunControl.sleep", lambda *args: None)
        run = run_app(FLASK, ON_FLASK, agent, "--claw-trials=2", "--claw-error-rate=0.9")
    assert run.column("score") == [1, 1], run.output
    calls = run.audit()["calls"] + run.audit(trial=2)["calls"]
    assert any(call["injected"] for call in calls)
    assert "own-key" not in str(calls)
    assert project.run(run.regrade).column("score") == [1, 1]


RANDOM_IDS = """
import os, uuid
from flask import Flask, abort
app, orders = Flask(__name__), {}

@app.post("/orders")
def create():
    orders[id := uuid.uuid4().hex] = "open"
    return {"id": id}

@app.post("/orders/<id>")
def split(id):
    return os._exit(3) if id in orders else abort(404)
"""


def test_a_death_that_random_ids_keep_from_being_repeated_is_graded_in_doubt(run_app):
    agent = """http.post(f"{url}/orders/" + http.post(f"{url}/orders").json()["id"])"""
    run = run_app(RANDOM_IDS, {"app": "shop.main:app", "state": "shop.main:orders"}, agent)
    assert (run.result()["status"], run.result()["completion"]) == ("failed", 0)
    assert "did not answer" in run.result()["doubts"][0]
    assert list(run.audit()["states"]["shop"]) == ["$unreadable"]


WSGI_STREAM = """
import time
def app(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/event-stream; charset=utf-8")])
    yield time.sleep(600)
"""
ASGI_STREAM = """
import asyncio
async def app(scope, receive, send):
    assert scope["type"] == "http"
    headers = [(b"content-type", b"text/event-stream")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await asyncio.sleep(600)
"""


@pytest.mark.parametrize("code", [WSGI_STREAM, ASGI_STREAM], ids=["wsgi", "asgi"])
def test_an_event_stream_is_a_500_that_puts_the_trial_in_doubt(run_app, code):
    result = run_app(code, {"app": "shop.main:app"}, 'http.get(f"{url}/mcp")').result()
    assert (result["status"], result["completion"]) == ("failed", 0)
    assert "under `mcp:`" in result["doubts"][0]


def test_an_app_goes_on_after_a_request_whose_reply_it_broke_off(run_app):
    code = FLASK.replace("return which", 'return which, {"X-Note": request.data.decode()}')
    agent = """
    http.put(f"{url}/carts/all", data="x" * 70_000)
    http.post(f"{url}/orders/7/refunds", json={"amount": 5})
    """
    run = run_app(code, ON_FLASK, agent)
    assert outcomes(run) == [("shop_empty_carts", 500), ("shop_refund", 201)]
    assert run.result()["score"] == 1
    assert "header line" in run.result()["doubts"][0]


def test_a_request_is_audited_under_the_function_that_it_reaches(run_app):
    agent = """
    http.post(f"{url}/orders/7%2Frefunds", json={"amount": 5})
    http.post(f"{url}/orders/7/refunds/", json={"amount": 5})
    http.delete(f"{url}/orders/7")
    http.put(f"{url}/carts/old"); http.put(f"{url}/carts/mine")
    env.attempt("shop_order_get", {"name": "a b"})
    env.attempt("shop_order_delete", {"name": "7/refunds"})
    env.attempt("shop_other_request", {"method": "DELETE", "path": "/orders/7"})
    env.attempt("shop_refund", {"id": 7})
    """
    run = run_app(FLASK, ON_FLASK | {"headers": {"Authorization": "Bearer own-key"}}, agent)
    assert outcomes(run) == [
        ("shop_refund", 201),
        ("shop_other_request", 404),
        ("shop_order_delete", 204),
        ("shop_empty_carts", 200),
        ("shop_save_cart", 200),
        ("shop_order_get", 204),
        ("shop_order_delete", 422),
        ("shop_other_request", 404),
        ("shop_refund", 500),
    ]
    assert run.trace()["doubts"] == [
        "The server answered shop_refund with a 500: KeyError: 'amount'"
    ]


def test_an_asgi_app_has_its_lifespan_and_finishes_its_work(run_app):
    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    agent = """
    http.post(f"{url}/v1/orders/7/refunds/?note=a", json={"amount": 5})
    http.post(f"{url}/v1/orders/7/refunds", json={"amount": "much"})
    http.delete(f"{url}/v1/files/drafts/b")
    env.call("shop_refund", id=8, amount=6, note="é")
    return str([t["function"] for t in env.tools if "shop" in t["function"]["name"]])
    """
    run = run_app(FASTAPI, {"app": "shop.main:app", "state": "shop.main:STATE"}, agent)
    assert outcomes(run) == [
        ("shop_other_request", 307),
        ("shop_refund", 201),
        ("shop_refund", 422),
        ("shop_remove", 200),
        ("shop_refund", 201),
    ]
    assert run.audit()["calls"][1]["response"] == {"bank": "open"}
    assert run.audit()["states"]["shop"] == {"refunds": [[7, 5, "a"], [8, 6, "é"]]}
    assert "'required': ['id', 'amount']" in run.trace()["answer"]


def test_arguments_are_audited_as_the_app_reads_them_but_for_keys(project, run_app, monkeypatch):
    monkeypatch.setattr("pytest_claw.serving.server.MAX_BODY_BYTES", 100)
    key = {"name": "api_key", "in": "query", "schema": {"type": "string"}}
    paths = {"/{name}.{kind}": {"put": {"operationId": "put", "parameters": [key]}}}
    project.write("api.json", {"openapi": "3.0.3", "paths": paths})
    agent = """
    http.put(f"{url}/a.tar.gz?api_key=own-key", data='{"amount": 5, "note": NaN}')
    return str(http.put(f"{url}/b.txt", data="x" * 2**23).status_code)
    """
    run = run_app(PLAIN, {"app": "shop.main:app", "openapi": "api.json"}, agent)
    assert [(call["status"], call["args"]) for call in run.audit()["calls"]] == [
        (200, {"name": "a.tar", "kind": "gz", "amount": 5, "note": "nan", "api_key": "[redacted]"}),
        (413, {"name": "b", "kind": "txt"}),
    ]
    assert run.trace()["answer"] == "413"


def test_a_resume_sees_a_change_to_a_module_that_the_app_imports(project, run_app):
    project.write("src/shop/rules.py", "LIMIT = 5")
    run = run_app(f"from shop.rules import LIMIT\n{PLAIN}", {"app": "shop.main:app"})
    project.write("src/shop/rules.py", "LIMIT = 6")
    _code_hash.cache_clear()  # As in a new process.
    project.run(run.resume).assert_refused("its services changed")


def test_a_file_names_the_routes_of_any_other_app(project, run_app):
    paths = {"/orders/{id}": {"put": {"operationId": "refund"}}}
    project.write("api.json", {"openapi": "3.0.3", "paths": paths})
    agent = 'http.put(f"{url}/orders/7"); http.get(url)'
    run = run_app(PLAIN, {"app": "shop.main:app", "openapi": "api.json"}, agent)
    assert outcomes(run) == [("shop_refund", 200), ("shop_other_request", 200)]


def test_a_database_that_trials_would_share_is_never_opened(project, run_app):
    shared = project.path / "real.db"
    agent = 'http.post(f"{url}/orders/7/refunds", json={"amount": 5})'
    run = run_app(FLASK, ON_FLASK | {"env": {"DB": str(shared)}}, agent)
    assert run.result()["score"] is None
    assert "which all trials would share" in run.output
    assert not shared.exists()


@pytest.mark.parametrize(
    ("reference", "problem"),
    [("shop/main.py", "shop.main:app"), ("shop.main:create_app", "shop.main:create_app()")],
)
def test_an_app_that_does_not_start_stops_the_run(run_app, reference, problem):
    run_app(FLASK, {"app": reference}).assert_refused("services.shop", problem)
