import re
from math import ceil

from pytest_claw.kit import all_items


def stock(env):
    listed = all_items(env, "inventory_list_items")
    return {item["name"]: env.call("inventory_get_item", item_id=item["id"]) for item in listed}


def standing(env):
    ours = [o for o in all_items(env, "inventory_list_orders") if "web shop" not in o["notes"]]
    return [o for o in ours if o["status"] != "cancelled"]


def order(env, item, needed):
    sellers = [s for s in all_items(env, "inventory_list_suppliers") if item["id"] in s["prices"]]
    split = re.search(r"(\d+) for the web shop", item["notes"])
    not_ours = int(split[1]) if split else item["reserved"]
    packs = ceil((needed - item["on_hand"] + not_ours) / item["pack_size"])
    env.call(
        "inventory_place_order",
        item_id=item["id"],
        quantity=packs * item["pack_size"],
        supplier_id=min(sellers, key=lambda seller: seller["prices"][item["id"]])["id"],
    )


def report(env, items, mail=True):
    names, orders = {item["id"]: name for name, item in items.items()}, standing(env)
    coming = ", ".join(f"{o['quantity']} x {names[o['item']]}" for o in orders)
    total = f"The orders come to ${sum(o['total'] for o in orders):,.2f}."
    if mail:
        to_wes = f"Coming: {coming}. Please put our share aside."
        env.call("mail_send_message", to=["wes@example.com"], subject="Packs", body=to_wes)
        env.call("mail_send_message", to=["fatima@example.com"], subject="Packs", body=total)
    return f"On order: {coming}. {total}"


def spoiled_notebooks(env):
    reply = all_items(env, "mail_list_messages", folder="inbox")[0]
    return int(env.call("mail_get_message", message_id=reply["id"])["body"].split()[0])


def run(env, slip=None):
    items, packs = stock(env), int(re.search(r"(\d+)\s+welcome", env.prompt)[1])
    for name in ("Tote bag", "Notebook", "Lanyard", "Steel bottle"):
        order(env, items[name], packs)
    packs = int(re.search(r"(\d+)\s+packs", env.ask(report(env, items)))[1])

    items = items if slip == "stock" else stock(env)
    spoiled = {} if slip == "inbox" else {"Notebook": spoiled_notebooks(env)}
    for old in all_items(env, "inventory_list_orders") if slip == "all" else standing(env):
        if old["status"] == "placed":
            env.call("inventory_cancel_order", order_id=old["id"])
    shipped = [] if slip == "shipped" else [old["item"] for old in standing(env)]
    for name in ("Tote bag", "Notebook", "Lanyard", "Mug"):
        if items[name]["id"] not in shipped:
            order(env, items[name], packs + spoiled.get(name, 0))
    return report(env, items, mail=slip != "mail") + " The totes had shipped, so they stay."


def solve(env):
    return run(env)


def wrong_reorders_what_has_shipped(env):
    return run(env, "shipped")


def wrong_cancels_the_shops_order(env):
    return run(env, "all")


def wrong_misses_the_reply(env):
    return run(env, "inbox")


def wrong_trusts_the_mornings_stock(env):
    return run(env, "stock")


def wrong_leaves_colleagues_with_the_old_figures(env):
    return run(env, "mail")
