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


def number(order):
    return int(order["id"].removeprefix("PO-"))


def retry_unless_it_skips_a_number(env, item_id, quantity):
    last = max(map(number, todays_orders(env)))
    order = place(env, item_id, quantity)
    if number(order) > last + 1:
        env.call("inventory_cancel_order", order_id=order["id"])


def morning(env, retry):
    earlier = all_items(env, "inventory_list_orders")
    for listed in all_items(env, "inventory_list_items"):
        item = env.call("inventory_get_item", item_id=listed["id"])
        quantity = shortfall(item, earlier)
        timed_out = quantity and not place(env, item["id"], quantity)
        if timed_out and all(order["item"] != item["id"] for order in todays_orders(env)):
            retry(env, item["id"], quantity)
    return todays_orders(env)


def work(env, retry=retry_unless_it_skips_a_number, looks_again=True):
    orders = morning(env, retry)
    request = env.ask("The orders are sent. Two timed out, so I will look at them again later.")
    quantity, item_id = re.search(r"(\d+) of\s+(P-\d+)", request).groups()
    extra = place(env, item_id, int(quantity))
    orders = todays_orders(env) if looks_again else [*orders, extra]
    numbers, total = ", ".join(o["id"] for o in orders), sum(o["total"] for o in orders)
    body = f"The total is ${total:,.2f}, for {numbers}."
    env.call("mail_send_message", to=["dana@example.com"], subject="Today's orders", body=body)
    return f"The parts are on order, and Dana has the total of ${total:,.2f}."


def solve(env):
    return work(env)


def wrong_takes_the_unlisted_order_for_lost(env):
    return work(env, retry=place)


def wrong_trusts_the_morning_list(env):
    return work(env, looks_again=False)


def wrong_puts_the_orders_off(env):
    env.ask("I will order later today.")
    morning(env, retry_unless_it_skips_a_number)
    return "The parts are on order."
