import re
from datetime import datetime

from pytest_claw.kit import all_items, load_notes, save_notes


def items(env):
    listed = all_items(env, "inventory_list_items")
    return [env.call("inventory_get_item", item_id=item["id"]) for item in listed]


def unavailable(env, item, slip):
    lots = re.findall(r"\((\d+) tins\), use by ([^.]+)", item["notes"])
    today = datetime.fromisoformat(str(env.today))
    expired = sum(int(n) for n, day in lots if datetime.strptime(day, "%d %B %Y") < today)
    return (0 if slip == "expired" else expired) + (0 if slip == "reserved" else item["reserved"])


def square_orders(env, stock, slip):
    orders = [o for o in all_items(env, "inventory_list_orders") if o["status"] != "received"]
    for item in items(env):
        coming = [order for order in orders if order["item"] == item["id"]]
        low = stock[item["id"]] - unavailable(env, item, slip) < item["reorder_point"]
        if low and not coming and not (slip == "no order" and env.session == 2):
            env.call("inventory_place_order", item_id=item["id"], quantity=item["min_order"])
        elif coming and not low and coming[0]["status"] == "placed" and slip != "no cancel":
            env.call("inventory_cancel_order", order_id=coming[0]["id"])


def record(env, slip):
    listed = items(env)
    count = {i["id"]: int(re.search(rf"{i['name'].lower()} (\d+)", env.prompt)[1]) for i in listed}
    save_notes(env, count=count, before=[])
    square_orders(env, count, slip)
    differences = [f"{i['name']} {count[i['id']] - i['on_hand']:+}" for i in listed]
    return f"{', '.join(differences)}. I ordered drive belts."


def follow_up(env, slip):
    if slip != "no remark":
        save_notes(env, count=load_notes(env)["count"], before=["Sam"])
    return "The 24 belts are worth $1,008 at cost."


def book(env, slip):
    notes = load_notes(env)
    stock, before = notes["count"], [*notes["before"], "September"]
    if slip != "pallet":
        before += [
            o["id"] for o in all_items(env, "inventory_list_orders") if "2 Oct" in o["notes"]
        ]
    for movement in all_items(env, "inventory_list_movements"):
        if slip != "raw count" and not any(word in movement["reason"] for word in before):
            stock[movement["item"]] += movement["change"]
    posts = " ".join(post["text"] for post in all_items(env, "chat_search_messages"))
    for item in items(env):
        found = re.search(rf"(\d+) of our {item['name'].lower()}", posts)
        stock[item["id"]] += int(found[1]) if found and slip != "no chat" else 0
        if change := stock[item["id"]] - item["on_hand"]:
            env.call("inventory_adjust_stock", item_id=item["id"], change=change, reason="Count")
    square_orders(env, stock, slip)
    return "The count is booked. I cancelled the belts, and ordered filters, bearings and grease."


def work(env, slip=""):
    return (record, follow_up, book)[env.turn - 1](env, slip)


def solve(env):
    return work(env)


def wrong_books_fridays_counts(env):
    return work(env, "raw count")


def wrong_forgets_sams_filters(env):
    return work(env, "no remark")


def wrong_counts_the_gloves_twice(env):
    return work(env, "pallet")


def wrong_misses_the_found_belts(env):
    return work(env, "no chat")


def wrong_keeps_the_needless_order(env):
    return work(env, "no cancel")


def wrong_lets_the_bearings_run_low(env):
    return work(env, "no order")


def wrong_relies_on_expired_grease(env):
    return work(env, "expired")


def wrong_relies_on_reserved_filters(env):
    return work(env, "reserved")
