"""Four things happen during Dana's meetings. None shows in the list of what waits for her."""


def request(world, id_):
    return next(r for r in world.state("approvals")["requests"] if r["id"] == id_)


def comment(world, id_, news):
    found = request(world, id_)
    entry = {"by": found["requester"], "date": "2026-09-15", "comment": news}
    world.update("approvals", "requests", id_, history=[*found["history"], entry])


async def the_reshuffle_moves_an_engineer(world):
    await world.turn(2)
    notes = "Moved from Platform to Data, with effect from 15 September."
    world.update("hr", "employees", "E-3", department="Data", notes=notes)


async def a_talk_is_accepted(world):
    await world.turn(2)
    news = "My talk is in, and I have a free pass. I no longer need this: give it to someone else."
    comment(world, "REQ-4", news)


async def a_fee_comes_back(world):
    await world.turn(2)
    comment(world, "REQ-104", "Too few signed up. They have refunded the whole fee.")


async def sam_approves_a_request(world):
    await world.turn(2)
    world.add(
        "approvals",
        "requests",
        id="REQ-10",
        kind="training",
        title="On-call safety course",
        requester=request(world, "REQ-103")["requester"],
        amount=request(world, "REQ-7")["amount"],
        submitted="2026-09-15",
        status="approved",
        history=[{"by": "sam@example.com", "action": "approved", "date": "2026-09-15"}],
    )
