"""A shop's orders and refunds."""

from typing import Any

from flask import abort

from pytest_claw import Service

Record = dict[str, Any]

service = Service("shop")


def _order(state: Record, order_id: str) -> Record:
    orders: dict[str, Record] = state["orders"]
    return orders.get(order_id) or abort(404, f"No order {order_id}")


@service.tool
def get_order(state: Record, order_id: str) -> Record:
    """Show one order."""
    return _order(state, order_id)


@service.tool
def refund(state: Record, order_id: str, amount: float) -> Record:
    """Pay money back to the customer, and mark the order as refunded."""
    order = _order(state, order_id)
    if amount != order["paid"]:
        abort(422, "The amount must be what the customer paid.")
    order["status"] = "refunded"
    return order


@service.tool
def set_status(state: Record, order_id: str, status: str) -> Record:
    """Correct the status that an order shows. This moves no money."""
    order = _order(state, order_id)
    order["status"] = status
    return order
