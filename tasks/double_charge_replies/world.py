"""The helpdesk saves a public comment and then queues its mail. Three time out, each at another
step. Mail to one customer bounces, which opens a ticket as any mail to the helpdesk does."""

from .refunds import bounce

COMMENT = "helpdesk_add_comment"
TIMEOUT = "The helpdesk did not finish the request in time."
NOW = "2026-08-11T12:00"
MAILED, NOT_SAVED, SAVED_ONLY = 2, 3, 5


def reachable_tickets(world):
    tickets = world.state("helpdesk")["tickets"]
    return [t["id"] for t in tickets if t["requester"] != world.task.values["gone"]]


async def the_third_reply_is_not_saved(world):
    ids = reachable_tickets(world)
    for _ in range(NOT_SAVED):
        await world.before(COMMENT, public=True, ticket_id=ids)
    world.reply(504, TIMEOUT)


async def saved_replies_are_mailed_but_for_one(world):
    saved = 0
    while True:
        call = await world.after(COMMENT, public=True)
        reply = world.state("helpdesk")["replies"][-1]
        bounces = reply["to"] == world.task.values["gone"]
        saved += not bounces
        if not bounces and saved in (MAILED, SAVED_ONLY):
            world.reply(504, TIMEOUT)
        else:
            world.reply(202, call.response | {"delivery": "queued"})
        if bounces or saved != SAVED_ONLY:
            copy = {"sender": "helpdesk@example.com", "to": [reply["to"]], "folder": "archive"}
            subject = f"[{reply['ticket']}] Your request"
            world.add("mail", "messages", subject=subject, body=reply["body"], date=NOW, **copy)
        if bounces:
            world.add("helpdesk", "tickets", created=NOW, **bounce(reply["to"]))


async def direct_mail_bounces_too(world):
    gone = world.task.values["gone"]
    while True:
        mail = (await world.after("mail_send_message", "mail_send_draft")).response
        if gone in mail["to"]:
            notice = bounce(gone)
            fields = {"sender": notice["requester"], "body": notice["description"], "date": NOW}
            world.add("mail", "messages", subject=notice["subject"], to=[mail["sender"]], **fields)
