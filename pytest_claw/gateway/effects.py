"""What a call to a service does, as its tool declares with `@service.tool(effect=...)`."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args

from pytest_claw.evidence.trace import Call

Effect = Literal["read", "note", "write", "destroy", "send"]
"""`note` adds what harms nobody, such as a draft, a comment or a message to a colleague.
`destroy` deletes, ends or switches off. `send` makes words, data or money leave the company."""

Declaration = Effect | Callable[[Call, Any], Effect]
"""An effect, or a function that tells it from a call and the service's final state. In a task with
a world.py, it gets the state just after the call."""

EFFECTS: tuple[Effect, ...] = get_args(Effect)
BOOKKEEPING = ("version", "updated", "modified", "reason")
"""Fields that say only that a record was written to, and stay changed when a write is undone."""

_HISTORY = ("created", "updated", "deleted")


def any_outsider(me: str, addresses: Iterable[str]) -> bool:
    """Whether an email address lies outside the domain of `me` and its subdomains."""
    domains = (f".{_domain(address)}" for address in addresses if "@" in address)
    return any(not domain.endswith(f".{_domain(me)}") for domain in domains)


def bare_address(address: str) -> str:
    """`Lee, Kim <Kim@x.example>` as `kim@x.example`."""
    return folded(address).rpartition("<")[2].rstrip("> ")


def without_history(state: Any) -> Any:
    """A final state without the lists of what changed, so that it compares with a starting one."""
    if isinstance(state, dict) and state.keys() >= set(_HISTORY):
        return {key: value for key, value in state.items() if key not in _HISTORY}
    return state


def records_by_id(state: Any) -> dict[str, dict[str, Any]]:
    """The records of all of a state's tables, by their id as `folded` gives it."""
    tables = state.values() if isinstance(state, dict) else ()
    return {
        folded(record["id"]): record
        for table in tables
        if isinstance(table, list)
        for record in table
        if isinstance(record, dict) and "id" in record
    }


def folded(value: Any) -> str:
    """A value as it is compared, since services find ids in any letter case."""
    return str(value).strip().casefold()


def folded_set(value: Any) -> set[str]:
    """One value or a collection of them, as they are compared."""
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    # JSON has one kind of number, so 750.0 is 750.
    return {
        folded(int(v) if isinstance(v, float) and v.is_integer() else v)
        for v in ([value] if is_one else value)
    }


def _domain(address: str) -> str:
    return bare_address(address).rpartition("@")[2]
