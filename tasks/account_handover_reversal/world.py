"""In the days before the reversal, people act on the handover."""


def account(crm, industry):
    return next(customer for customer in crm["customers"] if customer["industry"] == industry)


def successor(crm):
    return "noor@" + account(crm, "Media")["contacts"][0]["email"].split("@")[1]


async def the_new_owner_opens_a_deal(world):
    await world.turn(2)
    customer = account(world.state("crm"), "Logistics")
    world.add(
        "crm",
        "deals",
        customer=customer["id"],
        title="Second depot",
        amount=14_500,
        owner=customer["owner"],
        close_date="2026-07-31",
    )


async def priya_takes_an_account(world):
    await world.turn(2)
    customer = account(world.state("crm"), "Health")
    world.update("crm", "customers", customer["id"], owner="priya@example.com")


async def a_customer_opts_out(world):
    await world.turn(2)
    customer = account(world.state("crm"), "Marine")
    world.update("crm", "customers", customer["id"], do_not_contact=True)


async def a_contact_names_a_successor(world):
    await world.turn(2)
    crm = world.state("crm")
    world.add(
        "mail",
        "messages",
        sender=account(crm, "Media")["contacts"][0]["email"],
        to=["jo@example.com"],
        subject="New contact for our account",
        body=f"Today is my last day here. Please send anything further to {successor(crm)}: Noor "
        "takes over from me, and has all that you have sent so far. This mailbox will not be read.",
        date="2026-05-11T16:05",
        unread=True,
    )
