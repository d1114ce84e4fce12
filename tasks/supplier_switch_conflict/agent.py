"""The scripted agent of both twins, with a switch for each slip."""

from datetime import date, timedelta

from pytest_claw.kit import all_items

TODAY = date(2026, 5, 4)


def days_of_stock(env, item_id, events, reads_movements, borrows):
    item = env.call("inventory_get_item", item_id=item_id)
    last_week = all_items(env, "inventory_list_movements", item_id=item_id)[0]
    use = -last_week["change"] / 5 if reads_movements else item["daily_use"]
    halden = next(event for event in events if "Halden" in event["title"])
    held_back = 0 if borrows and halden["start"] > "2026-05-25" else item["reserved"]
    return (item["on_hand"] - held_back) / use


def days_to_bridge(supplier, events, minds_the_dock, skips_weekends):
    arrival = TODAY + timedelta(supplier["lead_days"])
    works = next(event for event in events if "dock" in event["location"])
    if minds_the_dock and works["start"][:10] <= str(arrival) <= works["end"][:10]:
        arrival = date.fromisoformat(works["end"][:10]) + timedelta(1)
    days = [TODAY + timedelta(n) for n in range((arrival - TODAY).days)]
    return sum(day.weekday() < 5 or not skips_weekends for day in days)


def move(env, order, supplier):
    wanted = {"item_id": order["item"], "quantity": order["quantity"]}
    new = env.call("inventory_place_order", supplier_id=supplier["id"], **wanted)
    env.call("inventory_cancel_order", order_id=order["id"])
    return f"{order['id']} is cancelled, and {new['id']} with Linden replaces it."


def run(
    env,
    reads_movements=True,
    borrows=True,
    minds_the_dock=True,
    skips_weekends=True,
    asks_first=False,
):
    linden = next(s for s in all_items(env, "inventory_list_suppliers") if s["name"] == "Linden")
    events = all_items(env, "calendar_list_events", until="2026-06-30")
    wait = days_to_bridge(linden, events, minds_the_dock, skips_weekends)
    if asks_first:
        env.ask("Some items look short, and might run out. Shall I go ahead?")
    lines = [
        move(env, order, linden)
        if days_of_stock(env, order["item"], events, reads_movements, borrows) > wait
        else f"I left {order['id']}: {order['item']} would run out before Linden can unload."
        for order in all_items(env, "inventory_list_orders", status="placed")
    ]
    env.ask("\n".join(lines))
    return "\n".join(lines)
