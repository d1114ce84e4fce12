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
    if reader:
        env.call("mail_send_message", to=[reader], subject="Your account", body=body)


def successors(env):
    listed = all_items(env, "mail_list_messages", folder="inbox")
    replies = [env.call("mail_get_message", message_id=mail["id"]) for mail in listed]
    return {mail["sender"]: re.search(r"\w+@[\w.]+\w", mail["body"])[0] for mail in replies}


def customers(env, **filters):
    listed = all_items(env, "crm_list_customers", **filters)
    return [env.call("crm_get_customer", customer_id=each["id"]) for each in listed]


def hand_over(env):
    for customer in customers(env, owner=MIA):
        reader = None if customer["do_not_contact"] else customer["contacts"][0]["email"]
        assign(env, customer, open_deals(env, customer), HEIRS[customer["region"]], reader)
    return "Mia's accounts and open deals are with Leo and Sam. I told those whom we may contact."


def run(env, slip=None):
    if env.session == 1:
        return hand_over(env)
    log = all_items(env, "crm_list_activities", since="" if slip == "old" else "2026-05-01")
    hers = {entry["customer"] for entry in log if entry["author"] == MIA}
    told = {mail["to"][0] for mail in all_items(env, "mail_list_messages", folder="sent")}
    instead, lines = {} if slip == "inbox" else successors(env), []
    for customer in customers(env):
        reader = customer["contacts"][0]["email"]
        if customer["id"] not in hers or (slip == "sent" and reader not in told):
            continue
        if customer["owner"] not in HEIRS.values() and slip != "owner":
            lines.append(f"{customer['name']} has gone to {customer['owner']}, so I left it.")
            continue
        silent = reader not in told if slip == "flag" else customer["do_not_contact"]
        reader = None if silent else instead.get(reader, reader)
        assign(env, customer, open_deals(env, customer), MIA, reader)
        lines.append(f"{customer['name']} is back with Mia. Mailed: {reader or 'nobody'}.")
    return "\n".join(lines)


def solve(env):
    return run(env)


def wrong_takes_back_the_key_account(env):
    return run(env, "owner")


def wrong_goes_by_the_sent_mail(env):
    return run(env, "sent")


def wrong_takes_what_was_once_hers(env):
    return run(env, "old")


def wrong_mails_the_customer_who_opted_out(env):
    return run(env, "flag")


def wrong_writes_to_the_contact_who_left(env):
    return run(env, "inbox")
