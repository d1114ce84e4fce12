"""A key goes only to the server that it was set for."""

import pytest

from pytest_claw.errors import InputError, RunStopped
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import load_config
from tests.support.fake_model import fail, say

HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def keys_sent(control):
    """Names (role, server) pairs as one run does, and calls each."""

    def run(*models):
        config = load_config(None)
        specs = [config.resolve(f"m@{server.url}", role) for role, server in models]
        sent = []
        for spec, (_, server) in zip(specs, models, strict=True):
            ModelClient(spec, control).complete(HI)
            sent.append(server.headers[-1]["Authorization"])
        return sent

    return run


def test_each_role_has_its_own_variable(serve, keys_sent, monkeypatch):
    monkeypatch.setenv("CLAW_API_KEY", "one\r\n")
    monkeypatch.setenv("CLAW_JUDGE_API_KEY", "two")
    models = [(role, serve(say(""))) for role in ("agent", "judge", "user")]
    assert keys_sent(*models) == ["Bearer one", "Bearer two", None]


def test_a_judge_on_the_agents_server_shares_its_key_unless_it_has_one(
    serve, keys_sent, monkeypatch
):
    monkeypatch.setenv("CLAW_API_KEY", "one")
    server = serve(say(""))
    assert keys_sent(("judge", server), ("agent", server)) == ["Bearer one"] * 2
    monkeypatch.setenv("CLAW_JUDGE_API_KEY", "two")
    assert keys_sent(("judge", server), ("agent", server)) == ["Bearer two", "Bearer one"]


def test_one_key_for_two_servers_goes_to_neither(serve, keys_sent, monkeypatch):
    monkeypatch.setenv("CLAW_API_KEY", "one")
    assert keys_sent(("agent", serve(say(""))), ("agent", serve(say("")))) == [None, None]
    with pytest.raises(RunStopped, match=r"only one server.*key_env"):
        keys_sent(("agent", serve(fail(401))), ("agent", serve(say(""))))


def test_a_server_that_wants_a_key_names_the_variable(serve, keys_sent):
    with pytest.raises(RunStopped, match="No key was sent: set CLAW_JUDGE_API_KEY"):
        keys_sent(("judge", serve(fail(401))))


@pytest.mark.parametrize("model", ["fake", "gpt-4o", "openai/gpt-4o", "anthropic/x", "groq/x"])
def test_a_base_url_gets_no_providers_key_and_no_netrc(
    serve, client_for, monkeypatch, tmp_path, model
):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GROQ_API_KEY"):
        monkeypatch.setenv(name, "sk-private")
    (tmp_path / "netrc").write_text("default login me password private\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    server = serve(fail(401))
    with pytest.raises(RunStopped):
        client_for(server, model).complete(HI)
    assert "private" not in str(server.headers[0])
    assert "Basic" not in str(server.headers[0])


@pytest.mark.parametrize("model", ["fake", "openai/fake", "anthropic/fake", "azure/fake"])
def test_a_redirect_is_not_followed(serve, client_for, monkeypatch, model):
    monkeypatch.setenv("MINE", "sk-private")
    elsewhere = serve(say("Hello"))
    server = serve(fail(307, "", {"Location": f"{elsewhere.url}/chat/completions"}))
    with pytest.raises(RunStopped, match=f"redirects to {elsewhere.url}"):
        client_for(server, model, key_env="MINE").complete(HI)
    assert "sk-private" in str(server.headers[0])
    assert elsewhere.requests == []


def test_a_proxy_is_used_except_for_loopback(serve, control, monkeypatch):
    server, proxy = serve(say("Direct")), serve(say("Proxied"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    specs = [load_config(None).resolve(f"m@{u}", "agent") for u in (server.url, "http://m.invalid")]
    assert [ModelClient(s, control).complete(HI).text for s in specs] == ["Direct", "Proxied"]


def test_credentials_in_an_address_are_sent_but_never_shown(serve, control):
    server = serve(fail(401, "Not hunter2, nor topsecret."))
    url = server.url.replace("://", "://me:hunter2@")
    spec = load_config(None).resolve(f"m@{url}?api-version=1&key=topsecret", "agent")
    with pytest.raises(RunStopped) as stopped:
        ModelClient(spec, control).complete(HI)
    assert server.headers[0]["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert server.paths == ["/v1/chat/completions?api-version=1&key=topsecret"] * 2
    assert spec.label == f"m@{server.url}?api-version=[hidden]"
    shown = f"{stopped.value} {spec!r} {spec.describe()} {spec.endpoint}"
    assert "hunter2" not in shown
    assert "topsecret" not in shown


def test_a_key_with_a_stray_character_is_refused_unquoted(serve, keys_sent, monkeypatch):
    monkeypatch.setenv("CLAW_API_KEY", "“sk-private”")
    with pytest.raises(InputError, match="CLAW_API_KEY holds") as refused:
        keys_sent(("agent", serve(say(""))))
    assert "private" not in str(refused.value)
