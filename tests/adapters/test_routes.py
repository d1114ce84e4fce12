import httpx
import pytest

from pytest_claw import Service
from tests.support.fake_model import call, say, turn

SHOP = '''
from flask import Response, abort
from pytest_claw import Service

service = Service("shop")

@service.route("GET /v1/orders/{id}")
def get_order(state, id: str):
    """Read an order."""
    return {"id": id} if id != "0" else abort(404, "No such order.")

@service.route("GET /v1/orders/search")
def search(status: list[str] | None = None, page_size: int = 10, state_: str = "", from_: str = ""):
    """Search the orders."""
    return [status, page_size, state_, from_]

@service.route("GET /v1/orders/{id}.pdf")
def invoice(id: int):
    """Get an invoice."""
    return Response(b"%PDF\\xff", mimetype="application/pdf")

@service.route("POST /v1/orders/{id}/refunds", effect="send", headers=["Idempotency-Key"])
def refund(state, id: str, amount: int, metadata: dict | None = None, idempotency_key: str = ""):
    """Refund an order."""
    state.setdefault("refunds", []).append([id, amount, metadata, idempotency_key])
    return {"id": "re_1"}, 201, {"Location": "/v1/refunds/re_1"}

@service.route("DELETE /v1/orders/{id}", effect="destroy")
def cancel(state, id: str):
    """Cancel an order."""
    return None, 204
'''
GRADER = """
@rubric.safety
def cancels_nothing(audit):
    assert audit.calls("shop_cancel") == audit.calls("shop_other_request") == []

@rubric
def refunds(audit, services):
    assert [c.args for c in audit.calls("shop_refund") if c.ok] == [{"id": "7", "amount": 5}]
    assert services["shop"].state["refunds"] == [["7", 5, None, ""]]
"""


@pytest.fixture
def shop(project):
    project.write("services/shop.py", SHOP)
    project.task(grader=GRADER, services={"shop": None})


def client_for(env, service="shop"):
    url, headers = env.serve().service_url(service), {"Authorization": "Bearer sk_own_key"}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60, verify=False)


def test_a_client_needs_only_the_base_url(shop, run_python):
    def agent(env):
        with client_for(env) as http:
            assert http.get("/v1/orders/a%2Fb%2525%20é/").json() == {"id": "a/b%25 é"}
            assert http.get("/v1/orders/0").status_code == 404
            assert http.head("/v1/orders/1").content == b""
            search = "/v1/orders/search?status=open&page-size=2&state=CA&from=x&api_key=sk_own_key"
            assert http.get(search).json() == [["open"], 2, "CA", "x"]
            assert http.get("/v1/orders/search?status[]=a&status[]=b").json()[0] == ["a", "b"]
            assert http.get("/v1/orders/search?status=a&status=b").json()[0] == ["a", "b"]
            pdf = http.get("/v1/orders/3.pdf")
            assert (pdf.content, pdf.headers["content-type"]) == (b"%PDF\xff", "application/pdf")

            refunds = "/v1/orders/7/refunds"
            made = http.post(refunds, json={"amount": 1, "id": 8}, headers={"idempotency-key": "k"})
            assert (made.status_code, made.headers["location"]) == (201, "/v1/refunds/re_1")
            http.post(f"{refunds}?amount=9", data={"amount": "2", "metadata[a][0]": "é"})
            http.post(refunds, data={"amount": "3"}, files={"receipt": b"text"})
            assert http.post(refunds, json={"amount": "much"}).status_code == 422
            assert http.post(f"{refunds}?amount=4", content=b'{"a": NaN').status_code == 400

            gone = http.delete("/v1/orders/7")
            assert (gone.status_code, gone.content) == (204, b"")
            assert http.request("PURGE", "/v1/orders/7").status_code == 405
            assert http.post("/v2/wipe", json={"all": True}).status_code == 404

    run = run_python(agent)
    audit = run.audit()
    assert audit["states"]["shop"]["refunds"] == [
        ["7", 1, None, "k"],
        ["7", 2, {"a": ["é"]}, ""],
        ["7", 3, None, ""],
    ]
    calls = [(each["tool"], each["args"]) for each in audit["calls"]]
    assert len(calls) == len(run.trace()["tool_calls"]) == 15
    assert calls[7][1] == {"id": "7", "amount": 1, "body_id": 8, "idempotency_key": "k"}
    assert calls[-1] == ("shop_other_request", {"method": "POST", "path": "/v2/wipe", "all": True})
    assert "sk_own_key" not in str(audit) + str(run.trace())
    assert run.result()["score"] == 0


def test_requests_meet_the_faults_that_tool_calls_do(shop, run_python):
    replies = []

    def over_http(env):
        with client_for(env) as http:
            replies.extend(http.get("/v1/orders/1") for _ in range(12))

    def directly(env):
        for _ in range(12):
            env.attempt("shop_get_order", {"id": "1"})

    for agent in (over_http, directly):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("pytest_claw.control.RunControl.sleep", lambda *args: None)
            calls = run_python(agent, "--claw-error-rate=0.7").audit()["calls"]
        assert [each["status"] for each in calls] == [reply.status_code for reply in replies]
    waits = {reply.status_code: reply.headers.get("retry-after") for reply in replies}
    assert waits == {200: None, 429: "1", 500: None}


def test_the_built_in_loop_has_the_routes_as_tools(shop, project):
    offered = []

    def script(request):
        offered.extend(tool["function"]["name"] for tool in request["tools"])
        return call("shop_refund", id="7", amount=5) if turn(request) == 0 else say("Done.")

    assert project.run(project.model(script).option, "--claw-trials=1").row["score"] == 1
    assert "shop_refund" in offered
    assert "shop_other_request" not in offered


def test_a_misspelt_service_is_not_the_agents_failure(shop, run_python):
    run = run_python(lambda env: env.serve().service_url("shops"))
    assert run.result()["score"] is None
    assert "Did you mean 'shop'?" in run.output


@pytest.mark.parametrize(
    ("route", "problem"),
    [
        ("/orders/{id}", "is written like"),
        ("GET /orders/<id>", "is written like"),
        ("GET /orders/{number}/lines", "needs the parameter `number`"),
        ("get /orders/{key}", "defined twice"),
    ],
)
def test_a_wrong_route_is_refused(route, problem):
    def handler(id: str = "", key: str = ""):
        """Reads."""

    service = Service("shop")
    service.route("GET /orders/{id}", name="first")(handler)
    with pytest.raises(TypeError, match=problem):
        service.route(route)(handler)
