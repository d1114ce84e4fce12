"""claw.yaml, and turning the name of a model into its ModelSpec."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NotRequired, Required
from urllib.parse import urlsplit

from pydantic import ConfigDict, NonNegativeFloat, with_config
from typing_extensions import TypedDict

from pytest_claw import files
from pytest_claw.errors import InputError
from pytest_claw.models.keys import KeyRing, Role
from pytest_claw.models.pricing import Price
from pytest_claw.models.spec import ModelSpec, without_credentials
from pytest_claw.schemas import Closed, about, conform, fold_name

__all__ = ["ModelConfig", "ModelSpec", "Role", "load_config"]

_EXAMPLE = "qwen3@http://localhost:8000/v1"
_ModelChoice = str | dict[str, str] | None
_BY_GROUP = "a model, or one for each task group, with an optional `default`."
_NOT_PARAMS = {
    "api_key": "Name its variable in `key_env`",
    "api_base": "Use `base_url`",
    "base_url": "Move it up, beside `model`",
    "timeout": "Move it up, beside `model`",
    "max_retries": "Use `attempts`",
    "num_retries": "Use `attempts`",
    "fallbacks": "A score must belong to one model, so remove it",
    **dict.fromkeys(("model", "messages", "tools", "n"), "Remove it"),
}


@with_config(ConfigDict(extra="allow"))
class _Params(TypedDict, total=False):
    extra_body: Annotated[dict[str, Any], about("Fields that litellm does not know.")]
    extra_headers: dict[str, str]
    stream: Annotated[bool, about("false for a server whose streams are faulty.")]


class _Price(Closed):
    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NotRequired[Annotated[float, about("For cached input. Defaults to input.", ge=0)]]
    cache_write: NotRequired[
        Annotated[float, about("For input written to the cache. Defaults to 1.25 x input.", ge=0)]
    ]


class _Alias(Closed, total=False):
    model: Required[Annotated[str, about("A litellm name, NAME@URL, or the name at base_url.")]]
    base_url: Annotated[str, about("The server's address, as in http://localhost:8000/v1.")]
    key_env: Annotated[str, about("The name of the environment variable that holds the key.")]
    params: Annotated[_Params | None, about("Sent with every request. null leaves one out.")]
    concurrency: Annotated[int, about("Requests in flight, over the whole run.", ge=1)]
    rpm: Annotated[float, about("Requests a minute, over the whole run.", gt=0)]
    price: Annotated[_Price, about("Dollars per million tokens.")]
    vision: Annotated[bool, about("Whether the model takes images.")]
    timeout: Annotated[float, about("Seconds that the server may stay silent.", gt=0, le=86400)]
    attempts: Annotated[int, about("Requests for one call before its trial errors.", ge=1)]


class ClawFile(Closed, total=False):
    """The models of a pytest-claw project."""

    models: Annotated[dict[str, _Alias] | None, about("Model aliases, by name.")]
    judge: Annotated[_ModelChoice, about(f"The judge: {_BY_GROUP}")]
    user: Annotated[_ModelChoice, about(f"The simulated user: {_BY_GROUP}")]
    agent_models: Annotated[
        dict[str, str] | None,
        about("For an agent with several models: the model that answers each name it asks for."),
    ]


@dataclass
class ModelConfig:
    """Resolves models' names. Resolve all before calling any: a key depends on the other URLs."""

    aliases: dict[str, dict[str, Any]] = field(default_factory=dict)
    defaults: dict[str, dict[str, str]] = field(default_factory=dict)
    key_ring: KeyRing = field(default_factory=KeyRing)
    agent_models: dict[str, str] = field(default_factory=dict)

    def resolve(self, text: str, role: Role) -> ModelSpec:
        text = text.strip()
        settings: dict[str, Any]
        if text in self.aliases:
            settings = _alias_settings(self.aliases[text]) | {"label": text, "short_name": text}
        else:
            name, url = _split(text)
            label = f"{name}@{without_credentials(url)}" if url else name
            settings = {"label": label, "short_name": name, "model": name}
            settings |= {"url": url, "direct": url is not None}
        spec = ModelSpec(**settings, role=role, key_ring=self.key_ring, aliases=(*self.aliases,))
        if spec.url and not spec.key_env:
            self.key_ring.register(role, spec.url)
        return spec

    def default_for(self, role: Role, group: str | None) -> str | None:
        by_group = self.defaults.get(role, {})
        return by_group.get(fold_name(group or "default"), by_group.get("default"))


def load_config(path: Path | None) -> ModelConfig:
    written = files.read_data(path) if path and path.exists() else None
    if written is None:
        return ModelConfig()
    data = conform(written, ClawFile, str(path))
    config = ModelConfig(data.get("models") or {}, agent_models=data.get("agent_models") or {})
    where = ""
    try:
        for alias, entry in config.aliases.items():
            where = f"models.{alias}"
            _alias_settings(entry)
            other = config.aliases.get(entry["model"], entry)
            if other["model"] != entry["model"] and "base_url" not in entry:
                raise InputError("`model` names another alias. Give the model's own name.")
        for name, text in config.agent_models.items():
            where = f"agent_models.{name}"
            _by_group(text, config)
        for where in ("judge", "user"):
            config.defaults[where] = _by_group(data.get(where), config)
    except InputError as error:
        raise InputError(f"{path}: in `{where}`: {error}") from None
    return config


def _by_group(choice: _ModelChoice, config: ModelConfig) -> dict[str, str]:
    by_group = {"default": choice} if isinstance(choice, str) else choice or {}
    for text in by_group.values():
        if text not in config.aliases:
            _split(text.strip())
    folded = {fold_name(group): text for group, text in by_group.items()}
    if len(folded) < len(by_group):
        raise InputError("a group appears twice, in two spellings. Keep one.")
    return folded


def _alias_settings(entry: dict[str, Any]) -> dict[str, Any]:
    settings = dict(entry)
    name, url = _split(entry["model"].strip())
    # With a base_url, only litellm can tell whether the part before a slash is a provider.
    direct = url is not None or ("base_url" in entry and "/" not in name)
    if "base_url" in entry:
        if url:
            raise InputError("`model` has an address, and so has `base_url`. Keep one.")
        url = _checked_url(settings.pop("base_url").strip())
    if not re.fullmatch(r"[A-Za-z_]\w*", entry.get("key_env", "_")):
        raise InputError("`key_env` takes the name of a variable, such as MY_KEY, and not a key.")
    params = entry.get("params") or {}
    for key in params.keys() & _NOT_PARAMS.keys():
        raise InputError(f"`params` cannot set {key!r}. {_NOT_PARAMS[key]}.")
    try:
        json.dumps(entry, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError("a value is not finite, or not plain text or a number.") from None
    price = Price(**entry["price"]) if "price" in entry else None
    return settings | {
        "model": name,
        "url": url,
        "direct": direct,
        "params": params,
        "price": price,
    }


def _split(text: str) -> tuple[str, str | None]:
    """Splits NAME@URL. The name may itself contain an @, as Vertex's names do."""
    name, *url = re.split(r"@(?=https?:)", text, maxsplit=1, flags=re.I)
    if not name:
        raise InputError(f"The model's name is empty. Give one, such as gpt-5.4 or {_EXAMPLE}.")
    # The text is not quoted, since a malformed address may hold a password.
    if re.search(r"://|@($|localhost|[\w.-]+:\d)|\s", name) or not name.isprintable():
        raise InputError(f"A model is a name without spaces, or NAME@URL, as in {_EXAMPLE}.")
    return name, _checked_url(url[0]) if url else None


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s#]", url) or not url.isprintable():
        raise InputError("The model's address is not a URL like http://localhost:8000/v1.")
    # A password with a / or ? in it would pass for a path, and be shown.
    if re.search(r":.*[/?].*@", url.partition("://")[2]):
        raise InputError("The model's address has a stray @. Percent-encode it, and any password.")
    return url
