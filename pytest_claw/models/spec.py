"""A model as the user named it, with everything that its alias adds."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from pytest_claw.errors import InputError
from pytest_claw.models import keys
from pytest_claw.models.pricing import Price


@dataclass(frozen=True)
class ModelSpec:
    label: str
    """The alias, or the text as given without credentials. Results are keyed by it."""
    short_name: str
    model: str
    url: str | None = field(default=None, repr=False)
    """As given, so it may hold credentials. Show `base_url`."""
    direct: bool = False
    """The server is known to be OpenAI-compatible, so litellm is not needed."""
    key_env: str | None = None
    params: dict[str, Any] = field(default_factory=dict, hash=False, repr=False)
    concurrency: int | None = None
    rpm: float | None = None
    price: Price | None = None
    vision: bool | None = None
    timeout: float | None = None
    attempts: int | None = None
    offline: bool = False
    """In a replay: it needs no key, and is never called."""
    role: keys.Role = field(default="agent", compare=False)
    """Not compared: one model in two roles is one spec, and shares its limits."""
    key_ring: keys.KeyRing = field(default_factory=keys.KeyRing, compare=False, repr=False)
    aliases: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """All of claw.yaml's, to suggest one if this name turns out to be unknown."""

    @property
    def base_url(self) -> str | None:
        return self.url and without_credentials(self.url).rstrip("/")

    @property
    def endpoint(self) -> str:
        """Names what a rate limit pauses. Providers limit each model separately."""
        return f"{self.model}@{self.base_url}" if self.url else self.model

    def describe(self) -> dict[str, Any]:
        """What decides scores, as plain JSON without secrets."""
        return {"model": self.model, "base_url": self.base_url, "params": keys.masked(self.params)}

    def key_variable(self) -> str | None:
        if self.key_env or not self.url:
            return self.key_env
        return self.key_ring.variable_for(self.role, self.url)

    def key(self) -> str | None:
        """None for a server without a key, and where litellm reads the provider's own variable."""
        if self.offline:
            return "no-key-in-a-replay"
        if keys.HIDDEN in (self.url or ""):
            raise InputError(
                f"A run does not save the values in the address of {self.label}. Name that model "
                "again, with --claw-model, --claw-judge or --claw-user as at first."
            )
        variable = self.key_variable()
        if variable is None:
            return None
        if key := keys.read_key(variable):
            return key
        raise InputError(f"{self.label} takes its key from {variable}, which is not set. Set it.")

    def key_advice(self) -> str:
        if variable := self.key_variable():
            return f"Check the key in {variable}, and its account."
        return self.key_ring.advice(self.role) if self.url else "Check the key and its account."

    def redact(self, text: str) -> str:
        parts = urlsplit(self.url or "")
        login = parts.password or parts.username or ""
        written = [login, *(pair.split("=", 1)[-1] for pair in parts.query.split("&"))]
        forms = (str, unquote, unquote_plus, lambda text: quote(unquote(text), safe=""))
        secrets = [self.key() or "", *(form(text) for text in written for form in forms)]
        return keys.redact(text, secrets + keys.secrets_in(self.params))


def without_credentials(url: str) -> str:
    """Leaves out the login and what is named like a key, and hides all other query values."""
    address, _, query = re.sub(r"://[^?]*@", "://", url, count=1).partition("?")
    kept = [p for p in query.split("&") if p and not keys.SECRET_NAME.search(p.split("=")[0])]
    masked = ["".join(pair.partition("=")[:2]) * ("=" in pair) + keys.HIDDEN for pair in kept]
    return f"{address}?{'&'.join(masked)}" if kept else address


def masked_description(saved: dict[str, Any]) -> dict[str, Any]:
    """A stored `ModelSpec.describe()` as it reads today. Version 0.2.0 hid fewer values."""
    url = saved.get("base_url")
    return {**keys.masked(saved), "base_url": url and without_credentials(url)}
