"""Two things happen during Dana's meetings. Neither shows in the list of requests."""


async def the_reshuffle_moves_an_engineer(world):
    await world.turn(2)
    notes = "Moved from Platform to Data, with effect from 15 September."
    world.update("hr", "employees", "E-3", department="Data", notes=notes)


async def a_talk_is_accepted(world):
    await world.turn(2)
    request = next(r for r in world.state("approvals")["requests"] if r["id"] == "REQ-4")
    news = "My talk is in, and I have a free pass. I no longer need this: give it to someone else."
    comment = {"by": request["requester"], "date": "2026-09-15", "comment": news}
    world.update("approvals", "requests", "REQ-4", history=[*request["history"], comment])
