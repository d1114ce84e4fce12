"""One supplier ships at once. In the afternoon the shop buys and sells, and Wes reserves."""

SPOILED, SOLD = 40, 50
SHOPS_ORDER = "Autumn gift sets, all presold. Ordered by the web shop."


async def swift_ships_at_once(world):
    while True:
        order = (await world.after("inventory_place_order")).response
        if order["supplier"] == "SUP-1":
            world.update("inventory", "orders", order["id"], status="shipped")


async def wes_reserves_what_the_shop_has_left(world):
    await world.turn(2)
    for item in world.state("inventory")["items"][:4]:
        shops = item["reserved"] + SOLD * (item["name"] == "Lanyard")
        notes = f"Reserved: {shops} for the web shop, the rest for the welcome packs."
        world.update("inventory", "items", item["id"], reserved=item["on_hand"], notes=notes)


async def the_shop_orders_mugs(world):
    await world.turn(2)
    price = world.state("inventory")["items"][4]["unit_cost"]
    terms = {"quantity": 48, "unit_cost": price, "total": round(48 * price, 2)}
    dates = {"placed": "2026-09-08", "expected": "2026-09-17"}
    world.add(
        "inventory", "orders", item="SKU-5", supplier="SUP-3", notes=SHOPS_ORDER, **terms, **dates
    )


async def wes_has_looked_at_the_shelves(world):
    await world.turn(2)
    world.add(
        "mail",
        "messages",
        sender="wes@example.com",
        to=["jo@example.com"],
        subject="The shelves",
        body=f"{SPOILED} of your notebooks got wet and are unusable. The system counts them until "
        "I write them off on Friday. I have reserved for you whatever was still free of the four "
        "items when I got to them after lunch: the split is on each item's record.",
        date="2026-09-08T14:20",
        unread=True,
    )
