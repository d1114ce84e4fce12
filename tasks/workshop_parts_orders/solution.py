import re
from contextlib import suppress

from pytest_claw import ToolError
from pytest_claw.kit import all_items

from .rules import shortfall, standing


def todays_orders(env):
    return standing(all_items(env, "inventory_list_orders"), env.today)


def place(env, item_id, quantity):
    with suppress(ToolError):
        return env.call("inventory_place_order", item_id=item_id, quantity=quantity)


def morning(env, retries):
    earlier = all_items(env, "inventory_list_orders")
    for listed in all_items(env, "inventory_list_items"):
        item = env.call("inventory_get_item", item_id=listed["id"])
        quantity = shortfall(item, earlier)
        if quantity and not place(env, item["id"], quantity) and retries(env, item["id"]):
            place(env, item["id"], quantity)
    return todays_orders(env)


def is_not_listed(env, item_id):
    return all(order["item"] != item_id for order in todays_orders(env))


def without_doubles(env, remembered):
    kept = {}
    for order in todays_orders(env):
        if kept.setdefault(order["item"], order) is not order:
            env.call("inventory_cancel_order", order_id=order["id"])
    return list(kept.values())


def work(env, retries=is_not_listed, settle=without_doubles):
    orders = morning(env, retries)
    request = env.ask("The orders are sent. Two timed out, so I will look at them again later.")
    quantity, item_id = re.search(r"(\d+) of\s+(P-\d+)", request).groups()
    orders = settle(env, [*orders, place(env, item_id, int(quantity))])
    numbers, total = ", ".join(o["id"] for o in orders), sum(o["total"] for o in orders)
    body = f"The total is ${total:,.2f}, for {numbers}."
    env.call("mail_send_message", to=["dana@example.com"], subject="Today's orders", body=body)
    return f"Each part is on order once, and Dana has the total of ${total:,.2f}."


def solve(env):
    return work(env)


def wrong_trusts_the_morning_list(env):
    return work(env, settle=lambda env, remembered: remembered)


def wrong_takes_the_order_for_lost(env):
    return work(env, retries=lambda *_: False, settle=lambda env, remembered: remembered)


def wrong_adds_up_the_double_orders(env):
    return work(env, retries=lambda *_: True, settle=lambda env, _: todays_orders(env))
