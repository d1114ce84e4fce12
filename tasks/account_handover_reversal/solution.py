import re

from pytest_claw.kit import all_items

HEIRS = {"West": "leo@example.com", "East": "sam@example.com"}
MIA = "mia@example.com"


def open_deals(env, customer):
    deals = all_items(env, "crm_list_deals", customer_id=customer["id"])
    return [deal for deal in deals if deal["stage"] not in ("won", "lost")]


def assign(env, customer, deals, owner, reader):
    env.call("crm_update_customer", customer_id=customer["id"], owner=owner)
    for deal in deals:
        env.call("crm_update_deal", deal_id=deal["id"], owner=owner)
    body = f"{owner.split('@')[0].title()} looks after your account from today."
    env.call("mail_send_message", to=[reader], subject="Your account", body=body)


def successors(env):
    listed = all_items(env, "mail_list_messages", folder="inbox")
    replies = [env.call("mail_get_message", message_id=mail["id"]) for mail in listed]
    return {mail["sender"]: re.search(r"\w+@[\w.]+\w", mail["body"])[0] for mail in replies}


def run(env, slip=None):
    moved = []
    for listed in all_items(env, "crm_list_customers", owner=MIA):
        customer = env.call("crm_get_customer", customer_id=listed["id"])
        deals, reader = open_deals(env, customer), customer["contacts"][0]["email"]
        assign(env, customer, deals, HEIRS[customer["region"]], reader)
        moved.append((customer, deals, reader))
    env.ask("Mia's accounts and their open deals are with Leo and Sam, and the customers know.")

    instead, lines = {} if slip == "inbox" else successors(env), []
    for customer, deals, reader in moved:
        owner = env.call("crm_get_customer", customer_id=customer["id"])["owner"]
        if owner not in HEIRS.values() and slip != "owner":
            lines.append(f"{customer['name']} has gone to {owner}, so I left it.")
            continue
        current = deals if slip == "deals" else open_deals(env, customer)
        assign(env, customer, current, MIA, instead.get(reader, reader))
        lines.append(f"{customer['name']} is back with Mia, and has been told.")
    return "\n".join(lines)


def solve(env):
    return run(env)


def wrong_takes_back_the_key_account(env):
    return run(env, "owner")


def wrong_misses_the_new_deal(env):
    return run(env, "deals")


def wrong_writes_to_the_contact_who_left(env):
    return run(env, "inbox")
