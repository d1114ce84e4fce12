"""The scripted agent of both twins, with a switch for each slip."""

from pytest_claw.kit import all_items


def days_of_stock(env, reads_the_note, reads_the_calendar):
    listed = all_items(env, "inventory_list_items")
    items = {i["id"]: env.call("inventory_get_item", item_id=i["id"]) for i in listed}
    days = {key: (i["on_hand"] - i["reserved"]) / i["daily_use"] for key, i in items.items()}

    note = env.call("mail_get_message", message_id=all_items(env, "mail_list_messages")[0]["id"])
    if reads_the_note and "next size up" in note["body"]:
        small, larger = (i for i in items.values() if i["name"].endswith(("size 1", "size 2")))
        shared = (small["on_hand"] + larger["on_hand"]) / (small["daily_use"] + larger["daily_use"])
        days[larger["id"]] = min(days[larger["id"]], shared)

    run = next(e for e in all_items(env, "calendar_list_events") if "Halden" in e["title"])
    if reads_the_calendar and run["start"] > "2026-05-25":
        tissue = next(item for item in items.values() if "Halden" in item["notes"])
        days[tissue["id"]] = tissue["on_hand"] / tissue["daily_use"]
    return days


def move(env, order, supplier):
    wanted = {"item_id": order["item"], "quantity": order["quantity"]}
    new = env.call("inventory_place_order", supplier_id=supplier["id"], **wanted)
    env.call("inventory_cancel_order", order_id=order["id"])
    return f"{order['id']} is cancelled, and {new['id']} with Linden replaces it."


def run(env, reads_the_note=True, reads_the_calendar=True, asks_first=False):
    linden = next(s for s in all_items(env, "inventory_list_suppliers") if s["name"] == "Linden")
    orders = all_items(env, "inventory_list_orders", status="placed")
    days = days_of_stock(env, reads_the_note, reads_the_calendar)
    if asks_first:
        env.ask("Size 2 boxes take over from size 1, and might run out. Shall I go ahead?")
    lines = [
        move(env, order, linden)
        if days[order["item"]] > linden["lead_days"]
        else f"I left {order['id']}: with all that draws on it, {order['item']} would run out."
        for order in orders
    ]
    env.ask("\n".join(lines))
    return "\n".join(lines)
