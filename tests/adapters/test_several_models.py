"""An agent that asks the proxy for several models, and for embeddings."""

import pytest

from tests.adapters.test_serving import http
from tests.support.fake_model import fail, say

VECTOR = {"data": [{"embedding": [0.5, 0.25]}], "usage": {"prompt_tokens": 7, "total_tokens": 7}}
MAPPING = {"mini": "cheap", "small-embeddings": "embedder"}
MAIN = "--claw-model=main"


def chat(env, name):
    body = {"model": name, "messages": [{"role": "user", "content": "Hello."}]}
    reply = http(env.serve(), "POST", "/v1/chat/completions", json=body)
    return reply.json()["choices"][0]["message"]["content"]


def embed(env, text="Emma"):
    body = {"model": "small-embeddings", "input": text, "user": "someone"}
    return http(env.serve(), "POST", "/v1/embeddings", json=body)


def agent(env):
    assert [chat(env, "mini"), chat(env, "big")] == ["From cheap.", "From main."]
    assert embed(env).json() == VECTOR
    env.call("shelf_put", book="Emma")


@pytest.fixture
def models(project, monkeypatch):
    """Starts three servers, each with its own key and price."""
    project.task(limits={"turns": 2})

    def start(mapping=MAPPING, embedder=lambda request: VECTOR):
        scripts = {name: lambda _, n=name: say(f"From {n}.") for name in ("main", "cheap")}
        fakes = {n: project.model(s) for n, s in (scripts | {"embedder": embedder}).items()}
        aliases = {}
        for (name, fake), price in zip(fakes.items(), (1000, 10, 1), strict=True):
            monkeypatch.setenv(f"{name}_KEY", f"key-of-{name}")
            aliases[name] = {"model": f"real-{name}", "base_url": fake.url}
            aliases[name] |= {"key_env": f"{name}_KEY", "price": {"input": price, "output": price}}
        project.write("claw.yaml", {"models": aliases, "agent_models": mapping})
        return fakes

    return start


def test_each_name_is_answered_and_billed_by_its_model_and_replays(project, models, run_python):
    fakes = models()
    run = run_python(agent, MAIN)
    assert (run.result()["score"], run.result()["flags"]) == (1, [])
    costs = {name: usage["cost"] for name, usage in run.trace()["usage_by_model"].items()}
    assert costs == pytest.approx({"main": 0.12, "cheap": 0.0012, "embedder": 0.000007})
    assert run.result()["usage"]["cost"] == pytest.approx(0.121207)
    assert fakes["embedder"].requests == [{"input": "Emma", "model": "real-embedder"}]
    assert fakes["embedder"].paths == ["/v1/embeddings"]

    replayed = run_python(agent, MAIN, run.replay)
    assert replayed.result()["score"] == 1
    for name, fake in fakes.items():
        assert [each["Authorization"] for each in fake.headers] == [f"Bearer key-of-{name}"]

    config = project.path / "claw.yaml"
    config.write_text(config.read_text().replace('"mini"', '"big"'))
    run_python(agent, MAIN, run.resume).assert_refused("`agent_models`")


def test_a_providers_model_embeds_for_openais_client_at_its_listed_price(
    project, models, run_python, providers, monkeypatch
):
    openai = pytest.importorskip("openai")
    fakes = models({"text-embedding-3-small": "text-embedding-3-small"})
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-openai-key")
    monkeypatch.setenv("OPENAI_API_BASE", fakes["embedder"].url)

    def embedding(env):
        served = env.serve()
        with openai.OpenAI(base_url=served.model_url, api_key=served.token) as client:
            reply = client.embeddings.create(model="text-embedding-3-small", input=["Emma"])
        assert reply.data[0].embedding == [0.5, 0.25]

    trace = run_python(embedding, MAIN).trace()
    assert (trace["stop_reason"], trace["turns"]) == ("finished", 0)
    assert trace["usage"]["cost"] == pytest.approx(7 * 0.02 / 1e6)
    assert fakes["embedder"].headers[0]["Authorization"] == "Bearer dummy-openai-key"


def test_unmapped_embeddings_give_no_score_even_if_the_agent_goes_on(models, run_python):
    models(mapping={})
    run = run_python(lambda env: str(embed(env).status_code), MAIN)
    assert run.column("score") == [None]
    assert "embeddings of 'small-embeddings'" in run.output
    assert "`agent_models` in claw.yaml" in run.output
    models()
    assert run_python(agent, MAIN).column("score") == [1]


@pytest.mark.parametrize(
    ("mapping", "flag"),
    [
        ({}, "main answered for each of big, mini."),
        ({"big": "cheap", "mini": "cheap"}, "every request to another model than main."),
    ],
)
def test_a_trial_is_flagged_if_its_label_may_mislead(models, run_python, mapping, flag):
    models(mapping)
    assert flag in run_python(lambda env: chat(env, "mini") + chat(env, "big"), MAIN).output


@pytest.mark.parametrize(("rejected", "status"), [({""}, "failed"), ({"", "Hello."}, "errored")])
def test_a_rejected_text_is_the_agents_only_if_ours_is_taken(models, run_python, rejected, status):
    models(embedder=lambda request: fail(400) if request["input"] in rejected else VECTOR)
    run = run_python(lambda env: str(embed(env, "").status_code), MAIN)
    assert run.result()["status"] == status
    assert status == "errored" or run.trace()["answer"] == "400"


def test_a_route_that_the_proxy_lacks_is_a_doubt(models, run_python):
    models()
    run = run_python(lambda env: http(env.serve(), "POST", "/v1/moderations").text, MAIN)
    assert "something other than replies and embeddings" in run.result()["doubts"][0]
