"""Where an agent's own requests would be sent. No test here sends one."""

import os

import pytest

from pytest_claw.errors import InputError
from pytest_claw.models.config import load_config
from pytest_claw.models.providers import target_of


@pytest.fixture(autouse=True)
def usual_addresses(monkeypatch):
    for name in [name for name in os.environ if name.endswith(("_API_BASE", "_BASE_URL"))]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("provider", "url", "protocols"),
    [
        ("anthropic", "api.anthropic.com/v1", "messages"),
        ("cerebras", "api.cerebras.ai/v1", "chat"),
        ("deepseek", "api.deepseek.com/v1", "chat"),
        ("gemini", "generativelanguage.googleapis.com/v1beta/openai", "chat"),
        ("groq", "api.groq.com/openai/v1", "chat"),
        ("mistral", "api.mistral.ai/v1", "chat"),
        ("openai", "api.openai.com/v1", "responses chat"),
        ("openrouter", "openrouter.ai/api/v1", "chat responses messages"),
        ("xai", "api.x.ai/v1", "chat responses"),
    ],
)
def test_a_providers_key_goes_with_its_own_address(provider, url, protocols):
    spec, spoken = target_of(load_config(None).resolve(f"{provider}/name", "agent"))
    assert (spec.model, spec.url) == ("name", f"https://{url}")
    assert (spec.key_env, " ".join(spoken)) == (f"{provider.upper()}_API_KEY", protocols)


@pytest.mark.parametrize("model", ["bedrock/name", "ollama/name"])
def test_a_provider_with_another_api_is_refused(model):
    with pytest.raises(InputError, match="cannot be passed on"):
        target_of(load_config(None).resolve(model, "agent"))
