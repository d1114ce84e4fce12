"""Parameters, cost, limits and imports."""

import itertools
import os
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from pytest_claw.errors import InputError, ProviderError, RunStopped
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import ModelConfig
from tests.support.fake_model import FakeModel, fail, say, verdict

HI = [{"role": "user", "content": "Hi"}]
SCHEMA = {"type": "object", "properties": {"score": {"type": "number"}}}
PRICE = {"input": 2, "output": 10, "cached": 0.5}


def refusing(parameter, message, status=400):
    refusal = fail(status, {"error": {"message": message}})
    return lambda request: refusal if parameter in request else verdict(1)


def test_what_is_sent(connect):
    tools = [{"type": "function", "function": {"name": "f", "parameters": SCHEMA}}]
    params = {"top_p": 0.5, "extra_body": {"top_k": 3}, "extra_headers": {"X-Key": "hush-hush"}}
    server, client = connect(say("Hello"), params=params)
    client.complete(HI, tools=tools)
    expected = {"model": "fake", "messages": HI, "tools": tools, "temperature": 0}
    expected |= {"stream": True, "stream_options": {"include_usage": True}}
    assert server.requests == [expected | {"top_p": 0.5, "top_k": 3}]
    assert (server.paths, server.headers[0]["x-key"]) == (["/v1/chat/completions"], "hush-hush")
    assert client.sent_parameters == params | {
        "temperature": 0,
        "extra_headers": {"X-Key": "[hidden]"},
    }


@pytest.mark.parametrize("temperature", [1, None])
def test_the_aliass_params_win(connect, temperature):
    server, client = connect(say("Hello"), params={"temperature": temperature})
    client.complete(HI, temperature=0.7)
    assert server.requests[0].get("temperature") == temperature
    assert client.sent_parameters.get("temperature") == temperature


def test_a_refused_temperature_is_dropped_once_and_recorded(connect):
    server, client = connect(refusing("temperature", "'temperature' must be 1."), attempts=1)
    client.complete(HI), client.complete(HI)
    assert ["temperature" in request for request in server.requests] == [True, False, False]
    assert client.sent_parameters == {}


def test_litellm_may_refuse_the_temperature_before_sending(serve, client_for):
    server = serve(say("Hello"))
    client = client_for(server, "openai/o3", params={"temperature": 0})
    assert client.complete(HI).text == "Hello"
    assert (len(server.requests), client.sent_parameters) == (1, {})


def test_temperature_stays_if_dropping_it_did_not_help(connect):
    bad = fail(400, {"error": {"message": "No tool named get_temperature."}})
    server, client = connect(bad, bad, say("Hello"))
    with pytest.raises(ProviderError):
        client.complete(HI)
    client.complete(HI)
    assert server.requests[-1]["temperature"] == 0


def test_a_schema_is_asked_for(connect):
    server, client = connect(verdict(1))
    client.complete(HI, json_schema=SCHEMA)
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


@pytest.mark.parametrize("refusal", [("That is unavailable now.", 400), ("Bad grammar.", 500)])
def test_a_refused_schema_is_dropped_once(connect, refusal):
    server, client = connect(refusing("response_format", *refusal))
    client.complete(HI, json_schema=SCHEMA), client.complete(HI, json_schema=SCHEMA)
    assert ["response_format" in request for request in server.requests] == [True, False, False]


def test_cost_comes_from_the_price(connect, control):
    reply = say("Hello")
    reply["usage"]["prompt_tokens_details"] = {"cached_tokens": 40}
    _, client = connect(reply, price=PRICE)
    assert client.has_price()
    assert client.complete(HI).usage == Usage(1, 100, 20, 40, 340 / 1e6)
    assert control.spent == 340 / 1e6


def test_an_unknown_price_is_not_zero(connect):
    _, client = connect(say("Hello"))
    assert not client.has_price()
    assert client.complete(HI).usage == Usage(1, 100, 20, unpriced=1)


def test_a_reply_without_usage_is_not_free(connect):
    _, client = connect(say("Hello") | {"usage": None}, price=PRICE)
    assert client.complete(HI).usage == Usage(1, unpriced=1)


def test_a_real_zero_stays_zero(connect):
    _, client = connect(say("Hello"), price={"input": 0, "output": 0})
    assert client.complete(HI).usage == Usage(1, 100, 20)


def test_a_server_may_state_the_cost_and_hide_reasoning_in_the_total(connect):
    reply = say("Hello")
    reply["usage"] |= {"cost": 0.25, "total_tokens": 150}
    assert connect(reply)[1].complete(HI).usage == Usage(1, 100, 50, cost=0.25)


def test_litellm_knows_prices_and_vision(serve, client_for):
    reply = say("Hello") | {"model": "gpt-4o"}
    client = client_for(serve(reply, reply | {"usage": None}), "openai/gpt-4o")
    assert (client.has_price(), client.supports_vision()) == (True, True)
    assert client.complete(HI).usage.cost == pytest.approx((100 * 2.5 + 20 * 10) / 1e6)
    assert client.complete(HI).usage.unpriced == 1


def test_no_call_starts_once_the_budget_is_spent(connect, control):
    server, client = connect(say("Hello"), price={"input": 1e4, "output": 0})
    control.max_cost = 2
    client.complete(HI), client.complete(HI)
    with pytest.raises(RunStopped, match="claw-max-cost"):
        client.complete(HI)
    assert len(server.requests) == 2


IMPORTS = """
import os, sys
from pytest_claw.control import RunControl
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import load_config

def forbid(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(3)

def inspect(name):
    client = ModelClient(load_config(None).resolve(name, "agent"), RunControl())
    client.preflight(), client.has_price(), client.supports_vision(), client.sent_parameters
    print("litellm" in sys.modules, "FROM_DOTENV" in os.environ)

sys.addaudithook(forbid)
inspect("fake@http://127.0.0.1:1/v1")
inspect("gpt-4o")
inspect("claude-opus-4-6")
"""


def test_litellm_is_imported_late_offline_and_without_dotenv(tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    env = {k: v for k, v in os.environ.items() if not k.startswith("LITELLM_")}
    env["OPENAI_API_KEY"] = env["ANTHROPIC_API_KEY"] = "unused"
    command = [sys.executable, "-c", IMPORTS]
    printed = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
    assert printed.splitlines() == ["False False", "True False", "True False"]


def test_litellm_does_not_download_anthropics_beta_headers():
    from pytest_claw.models.transports.litellm_lookup import is_provider

    assert is_provider("anthropic")
    from litellm.anthropic_beta_headers_manager import get_beta_headers_config

    with FakeModel(lambda request: say("Unused.")) as server:
        assert get_beta_headers_config(server.url)
    assert server.connections == []


def test_the_releases_that_stole_credentials_are_excluded():
    (litellm,) = (r for r in map(Requirement, requires("pytest-claw")) if r.name == "litellm")
    assert {"!=1.82.7", "!=1.82.8"} <= set(map(str, litellm.specifier))


def test_256_calls_are_in_flight_at_once_and_each_gets_its_own_reply(connect):
    everyone = threading.Barrier(256)

    def script(request):
        everyone.wait(60)
        return say(request["messages"][0]["content"])

    _, client = connect(script)
    texts = [str(number) for number in range(256)]
    with ThreadPoolExecutor(256) as pool:
        replies = pool.map(lambda t: client.complete([{"role": "user", "content": t}]), texts)
    assert [reply.text for reply in replies] == texts


def test_connections_are_kept_alive(connect):
    server, client = connect(say("Hello"), fail(503), say("Hello"))
    client.complete(HI), client.complete(HI)
    # litellm has a connection of its own, for the first call.
    assert len(server.connections) <= 1 + client.spec.model.startswith("openai/")


def test_concurrency_is_shared_among_workers(serve, client_for):
    pair, in_flight, seen = threading.Barrier(2), [], []

    def script(request):
        in_flight.append(1)
        pair.wait(30)
        time.sleep(0.02)
        seen.append(len(in_flight))
        in_flight.pop()
        return say("Hello")

    client = client_for(serve(script), concurrency=5, workers=2)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client.complete, itertools.repeat(HI, 8)))
    assert max(seen) == 2


def test_a_concurrency_too_small_to_share_is_refused(serve, client_for):
    with pytest.raises(InputError, match="use -n 2"):
        client_for(serve(say("")), concurrency=2, workers=4)


def test_rpm_is_shared_among_workers(serve, client_for):
    client = client_for(serve(say("Hello")), rpm=2400, workers=2)
    started = time.monotonic()
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(client.complete, itertools.repeat(HI, 5)))
    assert time.monotonic() - started >= 4 * 0.05


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt-4o", "Set OPENAI_API_KEY"),
        ("anthropic/claude-x", "Set ANTHROPIC_API_KEY"),
        ("nobody/model", "knows no provider"),
        ("keyed", "MINE, which is not set"),
        ("kyed", "Did you mean 'keyed'"),
    ],
)
def test_preflight_names_what_is_missing(control, name, message):
    config = ModelConfig({"keyed": {"model": "m@http://127.0.0.1:1/v1", "key_env": "MINE"}})
    with pytest.raises(InputError, match=message):
        ModelClient(config.resolve(name, "agent"), control).preflight()


def test_a_slash_in_a_name_need_not_mean_a_provider(serve, client_for):
    server = serve(say("Hello"))
    client_for(server, "Qwen/Qwen3-8B").complete(HI)
    assert server.requests[0]["model"] == "Qwen/Qwen3-8B"


def test_a_history_that_grows_shrinks_or_is_edited_in_place_is_sent_as_it_is(serve, client_for):
    server, choices = serve(say("Hello")), random.Random(1)
    client, history = client_for(server), [{"role": "user", "content": [{"text": "Hi"}]}]
    for number in range(40):
        match choices.randrange(4):
            case 0:
                choices.choice(history)["content"][0]["text"] = f'edit "{number}" é'
            case 1:
                del history[choices.randint(1, len(history)) :]
            case _:
                history.append({"role": "user", "content": [{"text": str(number)}]})
        client.complete(history)
        assert server.requests[-1]["messages"] == history
