"""For solutions: reading a service's list to its end."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env


def all_items(env: "Env", tool: str, /, **args: Any) -> list[Any]:
    """The items on every page of a list tool."""
    items, page = [], 1
    while page:
        reply = env.call(tool, page=page, **args)
        items += reply["items"]
        page = reply["next_page"]
    return items
