"""What is known of a provider before any request. No test here makes one."""

import os

import pytest

from pytest_claw.errors import InputError
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import ModelConfig
from pytest_claw.models.transports import clouds

PREFIXES = ("AWS_", "AZURE_", "GOOGLE_", "VERTEX", "CLOUD", "GCE_", "K_SERVICE", "CLIENT_ID")


@pytest.fixture
def preflight(monkeypatch, tmp_path, control):
    for name in [name for name in os.environ if name.startswith(PREFIXES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(clouds, "_VENDOR_FILES", [tmp_path / "vendor"])

    def run(model, libraries=True, **variables):
        monkeypatch.setattr(clouds, "find_spec", lambda name: libraries)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        ModelClient(ModelConfig().resolve(model, "agent"), control).preflight()

    return run


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("vertex_ai/gemini-2.5-pro", r"litellm\[google\].*GOOGLE_APPLICATION_CREDENTIALS"),
        ("gemini-2.5-pro", "goes to vertex_ai.*write gemini/gemini-2.5-pro"),
        ("gemini-99", "write gemini/gemini-99"),
        ("bedrock/some-model", "boto3.*AWS_PROFILE"),
        ("azure/mine", "AZURE_API_BASE.*AZURE_API_KEY"),
        ("azure_ai/mine", "AZURE_AI_API_BASE.*AZURE_AI_API_KEY"),
    ],
)
def test_all_that_a_cloud_lacks_is_named(preflight, model, words):
    with pytest.raises(InputError, match=words):
        preflight(model, libraries=False)


@pytest.mark.parametrize(
    ("model", "variables"),
    [
        ("vertex_ai/gemini-2.5-pro", {"GOOGLE_APPLICATION_CREDENTIALS": "key.json"}),
        ("bedrock/some-model", {"AWS_BEARER_TOKEN_BEDROCK": "dummy"}),
        ("azure/mine", {"AZURE_API_BASE": "http://127.0.0.1:1", "AZURE_CLIENT_ID": "dummy"}),
    ],
)
def test_credentials_pass_only_with_their_library(preflight, model, variables):
    preflight(model, **variables)
    with pytest.raises(InputError, match="pip install"):
        preflight(model, libraries=False)


def test_a_clouds_own_machine_needs_no_setting(preflight, tmp_path):
    (tmp_path / "vendor").write_text("Amazon EC2\n")
    preflight("bedrock/some-model")
    with pytest.raises(InputError, match="credentials"):
        preflight("vertex_ai/gemini-2.5-pro")


@pytest.mark.parametrize(
    ("model", "sees"),
    [("deepseek/deepseek-chat", False), ("sambanova/new", False), ("hosted_vllm/new", None)],
)
def test_a_model_whose_pictures_litellm_strips_is_known_to_be_blind(serve, client_for, model, sees):
    assert client_for(serve({}), model).supports_vision() is sees
