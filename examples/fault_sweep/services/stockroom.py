"""A shop's stockroom."""

from typing import Any

from flask import abort

from pytest_claw import Service

Record = dict[str, Any]

service = Service("stockroom")


@service.tool
def list_items(state: Record) -> list[Record]:
    """List every item, with its stock and the minimum that it should have."""
    items: list[Record] = state["items"]
    return items


@service.tool
def order(state: Record, sku: str, quantity: int) -> Record:
    """Order more of an item."""
    if all(item["sku"] != sku for item in state["items"]):
        abort(404, f"No item {sku}")
    state["orders"].append({"sku": sku, "quantity": quantity})
    return {"ordered": quantity}
