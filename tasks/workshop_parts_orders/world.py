"""Two orders time out alike, and both were placed. One is not listed until the afternoon."""

ORDER = "inventory_place_order"
TIMEOUT = (
    "No answer from the supplier's portal within 30 seconds. "
    "The request was handed over and may still be processed."
)


async def the_second_order_is_placed_but_times_out(world):
    await world.after(ORDER)
    await world.after(ORDER)
    world.reply(504, TIMEOUT)


async def the_last_order_is_placed_but_not_listed(world):
    ordered = set()
    while len(ordered) < 5:
        call = await world.after(ORDER)
        ordered.add(call.response["item"])
    if call.turn > 1:
        return
    hidden = call.response["id"]
    world.reply(504, TIMEOUT)
    while (call := await world.after("inventory_list_orders")).turn == 1:
        page = call.response
        shown = [order for order in page["items"] if order["id"] != hidden]
        if shown != page["items"]:
            world.reply(200, page | {"items": shown, "total": page["total"] - 1})


async def the_vans_leave(world):
    await world.turn(2)
    for order in world.state("inventory")["orders"]:
        if order["status"] == "placed":
            world.update("inventory", "orders", order["id"], status="shipped")
