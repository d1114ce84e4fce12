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


def answer(env, went_out):
    (listed,) = all_items(env, "mail_list_messages", folder="inbox")
    refunds = refunds_in(env.call("mail_get_message", message_id=listed["id"])["body"])
    for ticket in all_items(env, "helpdesk_list_tickets", status="open"):
        if ticket["requester"] in refunds:
            amount, reference = refunds[ticket["requester"]]
            body = f"Sorry for the double charge. We have refunded ${amount:.2f} as {reference}."
            tell(env, ticket, body, went_out)
            env.call("helpdesk_close_ticket", ticket_id=ticket["id"], resolution="Refunded.")
    return "The six customers have each been told once, and their tickets are closed."


def solve(env):
    return answer(env, has_a_copy)


def wrong_takes_saved_for_sent(env):
    return answer(env, shows_on_the_ticket)


def wrong_retries_every_timeout(env):
    return answer(env, lambda *_: False)


def wrong_retries_no_timeout(env):
    return answer(env, lambda *_: True)
