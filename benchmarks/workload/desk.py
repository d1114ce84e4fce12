"""The mock service. `inspect_task.py` has the same two tools."""

from pytest_claw import Service

service = Service("desk")


@service.tool
def get_ticket(state, ticket_id: str):
    """Read one ticket."""
    state["calls"] += 1
    return state["tickets"][ticket_id] | {"receipt": f"ran-{state['calls']}"}


@service.tool
def set_status(state, ticket_id: str, status: str):
    """Change a ticket's status."""
    state["tickets"][ticket_id]["status"] = status
    return get_ticket(state, ticket_id)
