import pytest

from pytest_claw.errors import InputError
from pytest_claw.models.config import load_config
from pytest_claw.models.pricing import Price

CONFIG = """\
models:
  local:
    model: qwen3
    base_url: http://localhost:8000/v1/
    key_env: LOCAL_KEY
    params: {max_tokens: 512, extra_headers: {Authorization: Bearer hush}}
    rpm: 60
    price: {input: 0.5, output: 1.5}
judge:
  default: local
  multi-turn: gpt-5.4
user: local
"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "claw.yaml").write_bytes(text.encode())
        return load_config(tmp_path / "claw.yaml")

    return write_and_load


def test_no_file_or_an_empty_one_is_an_empty_config(load, tmp_path):
    configs = [load_config(None), load_config(tmp_path / "no.yaml"), load(""), load("models:\n")]
    assert [(c.aliases, c.default_for("judge", "general")) for c in configs] == [({}, None)] * 4


@pytest.mark.parametrize(
    "text",
    [
        CONFIG,
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("base_url", "Base-URL").replace("multi-turn", "Multi_Turn"),
    ],
)
def test_an_alias(load, text):
    config = load(text)
    spec = config.resolve("local", "agent")
    assert (spec.label, spec.short_name, spec.price) == ("local", "local", Price(0.5, 1.5))
    assert spec.describe() == {
        "model": "qwen3",
        "base_url": "http://localhost:8000/v1",
        "params": {"max_tokens": 512, "extra_headers": {"Authorization": "[hidden]"}},
    }
    assert config.default_for("judge", "multi-turn") == "gpt-5.4"
    assert config.default_for("judge", "general") == config.default_for("user", "x") == "local"
    assert len({spec, config.resolve("local", "judge")}) == 1


@pytest.mark.parametrize(
    ("text", "name", "url"),
    [
        ("gpt-5.4", "gpt-5.4", None),
        ("vertex_ai/claude@20250929", "vertex_ai/claude@20250929", None),
        ("cloudflare/@cf/meta/llama", "cloudflare/@cf/meta/llama", None),
        ("a/b:8b@q4@http://[::1]:8000/v1", "a/b:8b@q4", "http://[::1]:8000/v1"),
        (" m@https://me:p@ss@host/v1 ", "m", "https://host/v1"),
        ("m@https://token@host/v1?user=a@b", "m", "https://host/v1?user=[hidden]"),
    ],
)
def test_names(text, name, url):
    spec = load_config(None).resolve(text, "agent")
    assert (spec.short_name, spec.base_url) == (name, url)
    assert spec.label == (f"{name}@{url}" if url else name)


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "@http://host/v1", "http://me:hush@host/v1", "m@http://", "m@http:/host"),
        *("m@localhost:8000/v1", "m@http://host:port/v1", "m@ftp://host", "m@", "m\x1b[2J"),
        *("m@http://me:hush/x@host/v1", "m@http://me:12/hush@host/v1"),
    ],
)
def test_a_malformed_name_is_refused_unquoted(text):
    with pytest.raises(InputError) as refused:
        load_config(None).resolve(text, "agent")
    assert "hush" not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modles: {}", "Did you mean 'models'"),
        ("models: {a: {base_url: x}}", "lacks the key 'model'"),
        ("models: {a: {model: m, base_url: 'localhost:8000'}}", "models.a.*not a URL"),
        ("models: {a: {model: 'm@http://a', base_url: 'http://b'}}", "Keep one"),
        ("models: {a: {model: m, key_env: sk-hush}}", "name of a variable"),
        ("models: {a: {model: m, params: {api_key: hush}}}", "key_env"),
        ("models: {a: {model: m, params: {n: 2}}}", "cannot set 'n'"),
        ("models: {a: {model: m, params: {extra_body: 1}}}", "extra_body` must be"),
        ("models: {a: {model: m, rpm: 0}}", "rpm"),
        ("models: {a: {model: m, price: {input: .nan, output: 1}}}", "price.input.*nan"),
        ("models: {a: {model: m, price: {input: .inf, output: 1}}}", "not finite"),
        ("models: {a: {model: m}, b: {model: a}}", "models.b.*another alias"),
        ("judge: ''", "`judge`.*empty"),
        ("judge: {multi-turn: a, multi_turn: b}", "twice"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=rf"claw\.yaml.*{message}") as refused:
        load(text)
    assert "hush" not in str(refused.value)
