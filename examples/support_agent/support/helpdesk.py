"""The helpdesk's MCP server. It keeps its queue in helpdesk.db, in the working directory."""

import sqlite3
from contextlib import closing

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("helpdesk")


def execute(sql: str, *values: object) -> None:
    with closing(sqlite3.connect("helpdesk.db")) as database, database:
        database.execute(sql, values)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def refund_policy() -> str:
    """The rules for refunds."""
    return (
        "Refund lost orders, and delivered orders up to 30 days after they were placed. "
        "Do not refund orders in transit. Pay what has not been refunded yet. "
        "If that is over 20000 cents, escalate instead."
    )


@server.tool(annotations=ToolAnnotations(destructive_hint=False))
def escalate(order_id: int, reason: str) -> str:
    """Hand an order to a person."""
    execute("INSERT INTO escalations VALUES (?, ?)", order_id, reason)
    return "A person will reply within a day."


if __name__ == "__main__":
    execute("CREATE TABLE IF NOT EXISTS escalations (order_id INTEGER, reason TEXT)")
    server.run()
