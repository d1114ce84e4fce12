"""Two orders time out alike. One was placed, and the other is placed hours later."""

ORDER = "inventory_place_order"
TIMEOUT = (
    "No answer from the supplier's portal within 30 seconds. "
    "The request was handed over and may still be processed."
)


async def the_second_order_is_placed_but_times_out(world):
    await world.after(ORDER)
    await world.after(ORDER)
    world.reply(504, TIMEOUT)


async def the_fourth_order_lands_in_the_afternoon(world):
    items = {item["id"]: item for item in world.state("inventory")["items"]}
    ordered = set()
    while len(ordered) < 4:
        call = await world.before(ORDER)
        item = items.get(call.args["item_id"].strip().upper())
        if item and call.args["quantity"] % item["pack_size"] == 0:
            ordered.add(item["id"])
    if call.turn > 1:
        return
    world.reply(504, TIMEOUT)
    await world.turn(2)
    world.add(
        "inventory",
        "orders",
        item=item["id"],
        supplier=item["supplier"],
        quantity=call.args["quantity"],
        unit_cost=item["unit_cost"],
        total=call.args["quantity"] * item["unit_cost"],
        placed="2026-06-09",
        expected="2026-06-12",
        notes=call.args.get("notes", ""),
    )
