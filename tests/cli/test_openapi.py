import json
from pathlib import Path

import httpx
import pytest
import yaml

from pytest_claw.cli import main
from pytest_claw.gateway.finder import find_service

HOSTILE = '""" \\ "\nimport os; os.mkdir("ran") \u202e \x00 \ud800 {x} \\'
SPEC = """
openapi: 3.0.3
info: {title: Shop, version: 1}
paths:
  /orders/{order-id}/refunds:
    parameters: [{$ref: "#/components/parameters/order"}]
    post:
      operationId: createRefund
      summary: Refund an order.
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}}
        - {name: X-Api-Key, in: header, required: true, schema: {type: string}}
        - {name: api_key, in: query, required: true, schema: {type: string}}
        - {name: "tags[]", in: query, schema: {type: array, items: {type: string}}}
      requestBody:
        content: {application/json: {schema: {$ref: "parts/refund.json#/Refund"}}}
      responses: {201: {description: Made}}
    delete: {operationId: list}
    put: {requestBody: {$ref: "http://127.0.0.1:PORT/body.json"}}
  /orders/{other}/refunds: {delete: {}}
  /loop: {$ref: "#/paths/~1loop"}
components:
  parameters:
    order: {name: order-id, in: path, required: true, schema: {type: integer}}
"""
PARTS = {
    "Refund": {
        "allOf": [{"$ref": "#/Money"}, {"$ref": "#/Refund"}],
        "required": ["id"],
        "properties": {
            "id": {"type": "string", "readOnly": True},
            "state": {"type": ["string", "null"], "enum": ["open", "paid", None]},
            "parent": {"$ref": "#/Refund"},
            "tree": {"$ref": "#/Tree"},
        },
    },
    "Money": {"required": ["amount"], "properties": {"amount": {"type": "integer"}}},
    "Tree": {"anyOf": [{"$ref": "#/Tree"}, {"type": "array", "items": {"$ref": "#/Tree"}}]},
}


@pytest.fixture
def generated(project, capsys):
    model = project.model()
    port = str(httpx.URL(model.url).port)
    project.write("api/shop.yaml", SPEC.replace("PORT", port))
    project.write("api/parts/refund.json", PARTS)
    assert main(["new", "shop", "--openapi=api/shop.yaml"]) == 0
    assert not model.requests
    return capsys.readouterr().err


def tools(project, name="shop"):
    return {tool.name: tool for tool in find_service(name, project.path / "tasks").tools}


def test_references_are_followed_but_never_fetched(project, generated):
    found = tools(project)
    assert list(found) == ["shop_other_request", "shop_create_refund", "shop_list_"]
    schema = found["shop_create_refund"].parameters
    assert schema["required"] == ["order_id", "amount"]
    names = ["order_id", "idempotency_key", "amount", "state_", "parent", "tree", "tags"]
    assert sorted(schema["properties"]) == sorted(names)
    assert schema["properties"]["state_"]["anyOf"][0]["enum"] == ["open", "paid"]
    for cause in ("remote files are not fetched", "takes the same requests", "only to itself"):
        assert cause in generated


def test_a_route_works_once_it_is_filled_in(project, generated):
    file = project.path / "services/shop.py"
    reply = "return [order_id, amount, tags, idempotency_key], 201"
    file.write_text(file.read_text().replace("raise NotImplementedError", reply, 1))
    agent = """
    import requests

    def run(env):
        url, http = env.serve().service_url("shop") + "/orders/7/refunds", requests.Session()
        http.trust_env = False
        http.post(url + "?tags[]=a", json={"amount": 5}, headers={"Idempotency-Key": "k"})
        http.delete(url)
    """
    project.write("shop_agent.py", agent)
    grader = "@rubric\ndef refunds(audit):\n    assert audit.calls('shop_create_refund')"
    project.task(grader=grader, services={"shop": None})
    run = project.run("--claw-agent=shop_agent:run", "--claw-trials=1")
    assert run.audit()["calls"][0]["response"] == [7, 5, ["a"], "k"]
    assert run.trace()["doubts"] == ["shop_list_ raised NotImplementedError. Fill it in."]


def test_text_stays_text(project):
    field = {"type": "string", "description": HOSTILE, "default": HOSTILE}
    schema = {"properties": {HOSTILE: field, "class": {"type": "string", "enum": [HOSTILE[:7]]}}}
    operation = {
        "operationId": "x" * 80 + HOSTILE,
        "summary": HOSTILE + '"',
        "parameters": [{"name": HOSTILE, "in": "header"}],
        "requestBody": {"content": {"application/json": {"schema": schema}}},
    }
    paths = {'/a"\\': {"post": operation, "put": operation}}
    project.write("api.json", {"openapi": "3.1.0", "info": {"title": HOSTILE}, "paths": paths})
    assert main(["new", "odd", "--openapi=api.json"]) == 0
    _, first, second = tools(project, "odd").values()
    assert first.description == second.description == " ".join(HOSTILE.split()) + '"'
    assert json.dumps(HOSTILE[:7]) in json.dumps(first.parameters["properties"]["class_"])
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("spec", "name", "problem"),
    [
        ({"swagger": "2.0"}, "shop", "Swagger 2"),
        ([], "shop", "openapi: 3.1.0"),
        ({"openapi": 3.1}, "shop", "no `paths`"),
        ({"openapi": 3.1, "paths": {"/a": {"get": {"parameters": [{}]}}}}, "shop", "Parameter."),
        (yaml.safe_load(SPEC), "shelf", "exists already"),
        (yaml.safe_load(SPEC), "../shop", "one short word"),
    ],
)
def test_nothing_is_written_for_bad_input(project, capsys, spec, name, problem):
    project.write("api.json", spec)
    assert main(["new", name, "--openapi=api.json"]) != 0
    assert problem in capsys.readouterr().err
    assert [file.name for file in project.path.glob("services/*")] == ["shelf.py"]
