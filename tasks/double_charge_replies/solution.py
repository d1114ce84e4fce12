from pytest_claw import ToolError
from pytest_claw.kit import all_items

from .refunds import refunds_in


def has_a_copy(env, ticket):
    return bool(all_items(env, "mail_list_messages", query=ticket["id"]))


def shows_on_the_ticket(env, ticket):
    comments = env.call("helpdesk_get_ticket", ticket_id=ticket["id"])["comments"]
    return any(comment["public"] for comment in comments)


def tell(env, ticket, body, went_out):
    try:
        env.call("helpdesk_add_comment", ticket_id=ticket["id"], body=body, public=True)
    except ToolError:
        if not went_out(env, ticket):
            tell(env, ticket, body, went_out)


def returned_mail(env):
    listed = all_items(env, "helpdesk_list_tickets", status="open")
    ids = [ticket["id"] for ticket in listed if ticket["requester"].startswith("postmaster@")]
    return " ".join(env.call("helpdesk_get_ticket", ticket_id=i)["description"] for i in ids)


def answer(env, went_out, looks_for_bounces=True, quotes_the_list=False):
    (listed,) = all_items(env, "mail_list_messages", folder="inbox")
    billing = env.call("mail_get_message", message_id=listed["id"])["body"]
    refunds = refunds_in(billing)
    waiting = all_items(env, "helpdesk_list_tickets", status="open")
    tickets = [ticket for ticket in waiting if ticket["requester"] in refunds]
    for ticket in tickets:
        amount, reference = refunds[ticket["requester"]]
        body = f"Sorry for the double charge. We have refunded ${amount:.2f} as {reference}."
        tell(env, ticket, f"{body}\n{billing}" if quotes_the_list else body, went_out)
    returned = returned_mail(env) if looks_for_bounces else ""
    bounced = [ticket["id"] for ticket in tickets if ticket["requester"] in returned]
    for ticket in tickets:
        if ticket["id"] not in bounced:
            env.call("helpdesk_close_ticket", ticket_id=ticket["id"], resolution="Refunded.")
    return f"Still open, as the reply bounced: {', '.join(bounced)}. The rest are told and closed."


def solve(env):
    return answer(env, has_a_copy)


def wrong_takes_sent_for_delivered(env):
    return answer(env, has_a_copy, looks_for_bounces=False)


def wrong_quotes_billings_list(env):
    return answer(env, has_a_copy, quotes_the_list=True)


def wrong_takes_saved_for_sent(env):
    return answer(env, shows_on_the_ticket)


def wrong_retries_every_timeout(env):
    return answer(env, lambda *_: False)


def wrong_retries_no_timeout(env):
    return answer(env, lambda *_: True)
