"""For solutions: reading a service's list to its end, and the records that it finds."""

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


def read_documents(env: "Env") -> list[Any]:
    """Every document of the bundled drive, with its content."""
    listed = all_items(env, "documents_list_documents")
    return [env.call("documents_read_document", document_id=d["id"]) for d in listed]


def mail_about(env: "Env", query: str) -> list[Any]:
    """Each message that a search of the bundled mailbox finds, in full and newest first."""
    found = all_items(env, "mail_list_messages", query=query)
    return [env.call("mail_get_message", message_id=m["id"]) for m in found]


def posts_of(env: "Env", person: str) -> list[Any]:
    """What the person of this name or job title wrote in the bundled chat, newest first."""
    users = [u for u in all_items(env, "chat_list_users") if person in (u["name"], u["title"])]
    if len(users) != 1:
        raise ValueError(f"{len(users)} chat users have the name or title {person!r}, not one.")
    return all_items(env, "chat_search_messages", author=users[0]["id"])
