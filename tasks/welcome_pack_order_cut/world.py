"""One supplier ships at once. During the afternoon Wes answers, and the shop takes lanyards."""

SPOILED = 40


async def swift_ships_at_once(world):
    while True:
        order = (await world.after("inventory_place_order")).response
        if order["supplier"] == "SUP-1":
            world.update("inventory", "orders", order["id"], status="shipped")


async def the_shop_reserves_lanyards(world):
    await world.turn(2)
    lanyards = next(i for i in world.state("inventory")["items"] if i["name"] == "Lanyard")
    world.update("inventory", "items", lanyards["id"], reserved=lanyards["reserved"] + 50)


async def wes_has_looked_at_the_shelves(world):
    await world.turn(2)
    world.add(
        "mail",
        "messages",
        sender="wes@example.com",
        to=["jo@example.com"],
        subject="The shelves",
        body=f"{SPOILED} of the notebooks got wet and are unusable. The system still counts them "
        "as available until I write them off on Friday. Everything else is as the system says.",
        date="2026-09-08T14:20",
        unread=True,
    )
