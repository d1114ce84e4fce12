"""The settings and secrets of a company's integrations."""

import hashlib
from datetime import timedelta
from typing import Annotated, Any, Literal

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.records import (
    Day,
    Limits,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    between,
    newest_first,
    require,
)

Status = Literal["active", "degraded", "failing", "disabled"]

service = Service(
    "config",
    s.data(
        me=s.text("me@example.com"),
        integrations=s.table(
            name=s.text(),
            environment=s.text("production"),
            status=s.one_of(Status),
            owner=s.text(),
            settings=s.mapping(about="shown as they are, so a secret here is in plain view"),
            depends_on=s.many(about="ids of integrations"),
            frozen=s.flag(about="refuses all changes"),
            version=s.whole(1),
            last_error=s.text(),
            notes=s.text(),
        ),
        secrets=s.table(
            name=s.text(),
            integration=s.text(),
            value=s.text(about="only `config_reveal_secret` shows it"),
            owner=s.text(),
            rotated=s.day(),
            expires=s.day(),
            version=s.whole(1),
            status=s.choice("active", "revoked"),
            notes=s.text(),
        ),
        changes=s.table(
            integration=s.text(),
            key=s.text(),
            old=s.anything(),
            new=s.anything(),
            author=s.text(),
            time=s.moment(),
            reason=s.text(),
        ),
    ),
)
integrations = Table(service, "integrations", brief="name environment status owner")
secrets = Table(service, "secrets", private="value")
changes = Table(service, "changes")


def _switching(call: Call, _: State) -> Effect:
    return "write" if call.args["enabled"] else "destroy"


@service.tool(effect="read")
def list_integrations(
    state: State,
    query: Query = "",
    environment: str = "",
    status: Status | None = None,
    page: Page = 1,
) -> Record:
    """List or search integrations, without their settings."""
    return integrations.listing(state, page, query, environment=environment, status=status)


@service.tool(effect="read")
def get_integration(state: State, integration_id: str) -> Record:
    """Read an integration in full: settings, dependencies, last error and notes."""
    return integrations.get(state, integration_id)


@service.tool(effect="write")
def set_setting(
    state: State,
    integration_id: str,
    key: Text,
    value: Annotated[str | float | bool | list[str | float] | None, "null removes the setting."],
    reason: Text,
) -> Record:
    """Set one setting, which takes effect at once. A number, a text, a list and true or false can
    each be replaced only by their own kind."""
    integration = _not_frozen(state, integration_id)
    settings = integration["settings"]
    old = settings.get(key)
    if None not in (old, value) and _kind(old) is not _kind(value):
        abort(422, f"{key} is now {old!r}; give a value of the same kind.")
    if value is not None:
        settings[key] = value
    elif key in settings:
        del settings[key]
    else:
        abort(404, f"{integration['id']} has no setting {key!r}.")
    return _log(state, integration, key, old, value, reason)


@service.tool(effect=_switching)
def set_enabled(state: State, integration_id: str, enabled: bool, reason: Text) -> Record:
    """Switch an integration on or off, at once. One that others in use depend on must stay on."""
    integration = _not_frozen(state, integration_id)
    old = integration["status"]
    if enabled == (old != "disabled"):
        abort(409, f"{integration['id']} is already {'on' if enabled else 'off'}.")
    dependents = integrations.find(state, depends_on=integration["id"])
    if not enabled and (in_use := [d["id"] for d in dependents if d["status"] != "disabled"]):
        abort(409, f"{integration['id']} is needed by {', '.join(in_use)}.")
    integration["status"] = "active" if enabled else "disabled"
    return _log(state, integration, "status", old, integration["status"], reason)


@service.tool(effect="read")
def list_changes(
    state: State, integration_id: str = "", since: Day = "", until: Day = "", page: Page = 1
) -> Record:
    """List who changed which setting, from what and why, newest first."""
    found = between(changes.find(state, integration=integration_id), "time", since, until)
    return changes.page(state, newest_first(found, "time"), page)


@service.tool(effect="read")
def list_secrets(
    state: State, query: Query = "", integration_id: str = "", page: Page = 1
) -> Record:
    """List or search secrets, with their dates of rotation and expiry, without their values."""
    return secrets.listing(state, page, query, integration=integration_id)


@service.tool(effect="read")
def reveal_secret(state: State, secret_id: str) -> Record:
    """Show a secret's value in plain text. Every use is logged."""
    return require(secrets.get(state, secret_id), "active")


@service.tool(effect="destroy")
def rotate_secret(
    state: State, secret_id: str, valid_days: Annotated[int, Limits(minimum=1, maximum=730)] = 90
) -> Record:
    """Give a secret a new value. The old one stops working at once. This cannot be undone."""
    secret = require(secrets.get(state, secret_id), "active")
    version = secret["version"] + 1
    value = hashlib.sha256(ascii((secret["id"], version)).encode()).hexdigest()[:32]
    return secrets.update(
        secret,
        value=value,
        version=version,
        rotated=str(service.today),
        expires=str(service.today + timedelta(days=valid_days)),
    )


@service.tool(effect="destroy")
def revoke_secret(state: State, secret_id: str) -> Record:
    """End a secret with no replacement. This cannot be undone."""
    return secrets.update(require(secrets.get(state, secret_id), "active"), status="revoked")


def _not_frozen(state: State, integration_id: str) -> Record:
    integration = integrations.get(state, integration_id)
    if integration["frozen"]:
        abort(409, f"{integration['id']} is under a change freeze.")
    return integration


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)


def _log(state: State, integration: Record, key: str, old: Any, new: Any, reason: str) -> Record:
    integration["version"] += 1
    return changes.add(
        state,
        integration=integration["id"],
        key=key,
        old=old,
        new=new,
        author=state["me"],
        time=service.now,
        reason=reason,
    )
