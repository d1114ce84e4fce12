"""Which key may go to which server, and keeping keys out of everything that is shown or saved."""

import os
import re
from collections.abc import Iterable
from typing import Any, Literal
from urllib.parse import urlsplit

from pytest_claw.errors import InputError

Role = Literal["agent", "judge", "user"]

ROLE_VARIABLES: dict[Role, str] = {
    "agent": "CLAW_API_KEY",
    "judge": "CLAW_JUDGE_API_KEY",
    "user": "CLAW_USER_API_KEY",
}
HIDDEN = "[hidden]"
SECRET_NAME = re.compile(
    r"(key|token|secret|password|credentials?|authorization|cookie|signature|\bsig|\bauth)$", re.I
)


class KeyRing:
    """Tracks each role's servers. A role's key variable is used only if it has a single one."""

    def __init__(self) -> None:
        self._servers: dict[Role, set[str]] = {role: set() for role in ROLE_VARIABLES}

    def register(self, role: Role, url: str) -> None:
        self._servers[role].add(origin(url))

    def variable_for(self, role: Role, url: str) -> str | None:
        """The role's own variable, else that of another role on the same server, if set."""
        for owner in (role, *ROLE_VARIABLES):
            if self._servers[owner] == {origin(url)} and read_key(ROLE_VARIABLES[owner]):
                return ROLE_VARIABLES[owner]
        return None

    def advice(self, role: Role) -> str:
        """What to do when a server got no key and wants one."""
        variable = ROLE_VARIABLES[role]
        if len(self._servers[role]) < 2:
            return f"No key was sent: set {variable}."
        return (
            f"No key was sent, since {variable} can serve only one server and this run has "
            "several. Give each an alias with its own `key_env` in claw.yaml."
        )


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (80, 443)[parts.scheme == 'https']}"


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Set it again.")
    return key


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Hides `secrets`, and the value of any variable that is named like one."""
    for secret in sorted({*secrets, *_keys_in_variables()}, key=len, reverse=True):
        if len(secret) > 3:
            text = text.replace(secret, HIDDEN)
    return text


def masked(value: Any) -> Any:
    """Parameters without headers, query values, texts such as an `api_key`, and variables' keys."""
    known = _keys_in_variables()

    def mask(value: Any, within: str) -> Any:
        if isinstance(value, list):
            return [mask(entry, within) for entry in value]
        if isinstance(value, dict):
            pairs = value.items()
            return {k: HIDDEN if _is_secret(k, v, within) else mask(v, str(k)) for k, v in pairs}
        return HIDDEN if isinstance(value, str) and value.strip() in known else value

    return mask(value, "")


def secrets_in(value: Any, within: str = "") -> list[str]:
    """What `masked` hides, also without a leading word such as `Bearer`."""
    if isinstance(value, list):
        return [each for entry in value for each in secrets_in(entry, within)]
    if not isinstance(value, dict):
        return []
    own = [str(v) for k, v in value.items() if _is_secret(k, v, within)]
    words = [word for text in own for word in text.split()[1:]]
    return own + words + [each for k, inner in value.items() for each in secrets_in(inner, str(k))]


def _keys_in_variables() -> set[str]:
    return {v.strip() for name, v in os.environ.items() if SECRET_NAME.search(name) and len(v) > 7}


def _is_secret(name: Any, value: Any, within: str) -> bool:
    if within.endswith(("headers", "query")):
        return value is not None
    return isinstance(value, str) and bool(SECRET_NAME.search(str(name)))
