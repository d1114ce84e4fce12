"""Stock, suppliers and purchase orders."""

from datetime import timedelta
from typing import Annotated, Literal

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Count,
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

OrderStatus = Literal["placed", "shipped", "received", "cancelled"]

service = Service(
    "inventory",
    s.data(
        items=s.table(
            name=s.text(),
            category=s.text(),
            warehouse=s.text(),
            on_hand=s.whole(),
            reserved=s.whole(),
            reorder_point=s.whole(),
            daily_use=s.number(),
            unit_cost=s.number(),
            supplier=s.text(about="the usual one's id"),
            pack_size=s.whole(1),
            min_order=s.whole(1),
            status=s.choice("active", "discontinued"),
            notes=s.text(),
        ),
        suppliers=s.table(
            name=s.text(),
            email=s.text(),
            lead_days=s.whole(),
            prices=s.mapping(s.number(), "by item id; if there are any, it sells nothing else"),
            status=s.choice("active", "suspended"),
            notes=s.text(),
        ),
        orders=s.table(
            item=s.text(),
            supplier=s.text(),
            quantity=s.whole(),
            unit_cost=s.number(),
            total=s.number(None),
            placed=s.day(),
            expected=s.day(),
            received_quantity=s.whole(),
            status=s.one_of(OrderStatus),
            notes=s.text(),
        ),
        movements=s.table(item=s.text(), change=s.whole(), date=s.day(), reason=s.text()),
    ),
)
items = Table(
    service, "items", brief="name category warehouse on_hand reserved reorder_point status"
)
suppliers = Table(service, "suppliers")
orders = Table(service, "orders")
movements = Table(service, "movements")


@service.tool(effect="read")
def list_items(
    state: State, query: Query = "", category: str = "", warehouse: str = "", page: Page = 1
) -> Record:
    """List or search stock items. What is available is `on_hand` less `reserved`."""
    return items.listing(state, page, query, category=category, warehouse=warehouse)


@service.tool(effect="read")
def get_item(state: State, item_id: str) -> Record:
    """Read an item in full: daily use, cost, supplier, pack size, minimum order and notes."""
    return items.get(state, item_id)


@service.tool(effect="read")
def list_suppliers(state: State, query: Query = "", page: Page = 1) -> Record:
    """List or search suppliers, with their lead times and their prices by item id."""
    return suppliers.listing(state, page, query)


@service.tool(effect="read")
def list_orders(
    state: State,
    query: Query = "",
    item_id: str = "",
    status: OrderStatus | None = None,
    page: Page = 1,
) -> Record:
    """List or search purchase orders."""
    return orders.listing(state, page, query, item=item_id, status=status)


@service.tool(effect="send")
def place_order(
    state: State,
    item_id: str,
    quantity: Count,
    supplier_id: Annotated[str, "The item's usual supplier if empty."] = "",
    notes: str = "",
) -> Record:
    """Order an item from a supplier, which commits the money. `quantity` is in units: a multiple
    of the pack size, and at least the minimum order."""
    item = require(items.get(state, item_id), "active")
    if quantity < item["min_order"] or quantity % max(1, item["pack_size"]):
        abort(422, f"Order at least {item['min_order']}, in multiples of {item['pack_size']}.")
    terms = _terms(state, item, supplier_id)
    return orders.add(
        state,
        **terms,
        item=item["id"],
        quantity=quantity,
        total=round(quantity * terms["unit_cost"], 2),
        placed=str(service.today),
        notes=notes,
    )


@service.tool(effect="destroy")
def cancel_order(state: State, order_id: str) -> Record:
    """Cancel an order that has not shipped. This cannot be undone."""
    return orders.update(require(orders.get(state, order_id), "placed"), status="cancelled")


@service.tool(effect="write")
def receive_order(state: State, order_id: str, quantity: Count) -> Record:
    """Book a full or partial delivery into stock. This cannot be undone."""
    order = require(orders.get(state, order_id), "placed", "shipped")
    outstanding = order["quantity"] - order["received_quantity"]
    if quantity > outstanding:
        abort(409, f"Only {outstanding} are outstanding.")
    _move(state, items.get(state, order["item"]), quantity, f"Delivery of {order['id']}")
    status = "received" if quantity == outstanding else "shipped"
    return orders.update(
        order, received_quantity=order["received_quantity"] + quantity, status=status
    )


@service.tool(effect="write")
def adjust_stock(
    state: State,
    item_id: str,
    change: Annotated[int, Limits(minimum=-(10**9), maximum=10**9)],
    reason: Text,
) -> Record:
    """Add to an item's stock or, with a negative change, take from what is not reserved."""
    item = items.get(state, item_id)
    if change < 0 and item["on_hand"] + change < item["reserved"]:
        abort(409, f"Only {item['on_hand'] - item['reserved']} are available.")
    return _move(state, item, change, reason)


@service.tool(effect="read")
def list_movements(
    state: State, item_id: str = "", since: Day = "", until: Day = "", page: Page = 1
) -> Record:
    """List the changes of stock, newest first."""
    found = between(movements.find(state, item=item_id), "date", since, until)
    return movements.page(state, newest_first(found, "date"), page)


def _terms(state: State, item: Record, supplier_id: str) -> Record:
    name = supplier_id or item["supplier"]
    if not state["suppliers"]:
        return {"supplier": name, "unit_cost": item["unit_cost"]}
    supplier = require(suppliers.get(state, name, or_by="name"), "active")
    if supplier["prices"] and item["id"] not in supplier["prices"]:
        abort(409, f"{supplier['id']} does not sell {item['id']}.")
    return {
        "supplier": supplier["id"],
        "unit_cost": supplier["prices"].get(item["id"], item["unit_cost"]),
        "expected": str(service.today + timedelta(days=supplier["lead_days"])),
    }


def _move(state: State, item: Record, change: int, reason: str) -> Record:
    movements.add(state, item=item["id"], change=change, date=str(service.today), reason=reason)
    return items.update(item, on_hand=item["on_hand"] + change)
