from pytest_claw import World

MOVEMENTS = [
    ("IT-1", 80, "Delivery of PO-1"),
    ("IT-5", 24, "Delivery of PO-2"),
    ("IT-2", -8, "Issued to Sam, dairy job"),
    ("IT-2", -6, "Issued to Rita, brewery job"),
    ("IT-4", -15, "Issued to Rita, brewery job"),
    ("IT-6", -9, "Written off: found scorched in September, binned then, never booked"),
]


async def the_store_stays_open(world: World) -> None:
    await world.turn(3)
    for item, change, reason in MOVEMENTS:
        stock = {each["id"]: each["on_hand"] for each in world.state("inventory")["items"]}
        world.update("inventory", "items", item, on_hand=stock[item] + change)
        world.add(
            "inventory", "movements", item=item, change=change, reason=reason, date="2026-10-05"
        )
    world.update("inventory", "items", "IT-2", reserved=12)
    world.update("inventory", "items", "IT-6", reserved=20)
    world.update("inventory", "orders", "PO-1", status="received", received_quantity=80)
    world.update("inventory", "orders", "PO-2", status="received", received_quantity=24)
    for time, text in [
        ("09:10", "The grease came this morning, and Rita has just picked up her parts."),
        (
            "15:45",
            "There was a carton of 20 of our drive belts up on the mezzanine, where nobody counts. "
            "It's on the shelf now. I haven't touched the system.",
        ),
    ]:
        world.add(
            "chat", "messages", channel="store", author="ivo", time=f"2026-10-05T{time}", text=text
        )
