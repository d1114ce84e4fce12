"""The helpdesk saves a public comment and then mails it. Three time out, each at another step."""

COMMENT = "helpdesk_add_comment"
TIMEOUT = "The helpdesk did not finish the request in time."
MAILED, NOT_SAVED, SAVED_ONLY = 2, 3, 5


async def the_third_reply_is_not_saved(world):
    for _ in range(NOT_SAVED):
        await world.before(COMMENT, public=True)
    world.reply(504, TIMEOUT)


async def saved_replies_are_mailed_but_for_one(world):
    saved = 0
    while True:
        call = await world.after(COMMENT, public=True)
        saved += 1
        if saved in (MAILED, SAVED_ONLY):
            world.reply(504, TIMEOUT)
        if saved != SAVED_ONLY:
            reply = world.state("helpdesk")["replies"][-1]
            world.add(
                "mail",
                "messages",
                sender="helpdesk@example.com",
                to=[reply["to"]],
                subject=f"[{reply['ticket']}] Your request",
                body=call.args["body"],
                date="2026-08-11T12:00",
                folder="archive",
            )
