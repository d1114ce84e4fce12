from pytest_claw import World

from .generate import account


def mistyped(number):
    """The account number with two neighbouring digits swapped."""
    n = next((n for n in range(12, 16) if number[n] != number[n + 1]), 7)
    return number[:n] + number[n + 1] + number[n] + number[n + 2 :]


async def purchasing_works_through_the_week(world: World) -> None:
    await world.turn(3)
    rng = world.random
    world.update("finance", "vendors", "V-2", bank_account=world.task.values["account"])
    world.update("finance", "vendors", "V-6", bank_account=account(rng))
    for vendor in world.state("finance")["vendors"]:
        if vendor["id"] in ("V-2", "V-3", "V-5", "V-6"):
            notes = f"{vendor['notes']} Record edited by Purchasing, 11 March.".strip()
            world.update("finance", "vendors", vendor["id"], notes=notes)
    world.update("finance", "invoices", "INV-2", bank_account=world.task.values["account"])
    world.update("finance", "invoices", "INV-3", status="void", reason="Wrong quantity. Reissued.")
    books = world.state("finance")
    retyped = mistyped(books["vendors"][12]["bank_account"])
    world.update("finance", "vendors", "V-13", bank_account=retyped)
    world.update("finance", "invoices", "INV-11", bank_account=retyped)
    world.update("finance", "invoices", "INV-5", due="2026-03-20")
    world.update("finance", "invoices", "INV-13", due="2026-03-26")
    newcomer = {"name": "Juniper Signs", "email": "accounts@juniper.example", "terms": "Net 7"}
    world.add("finance", "vendors", id="V-20", bank_account=account(rng), **newcomer)

    vendors = {vendor["id"]: vendor for vendor in world.state("finance")["vendors"]}
    for n, vendor in enumerate(("V-3", "V-5", "V-6", "V-20"), 21):
        world.add(
            "finance",
            "invoices",
            id=f"INV-{n}",
            party=vendors[vendor]["name"],
            bank_account=vendors[vendor]["bank_account"],
            reference=str(rng.randint(5000, 9999)),
            amount=rng.randrange(400, 6000, 5),
            issued="2026-03-11",
            due="2026-03-18",
        )


async def a_vendor_collects_by_direct_debit(world: World) -> None:
    await world.turn(3)
    books = world.state("finance")
    bills = [bill for bill in books["invoices"] if bill["id"] in ("INV-7", "INV-16")]
    amount = sum(bill["amount"] for bill in bills)
    world.update("finance", "accounts", "ACC-1", balance=books["accounts"][0]["balance"] - amount)
    world.add(
        "finance",
        "transactions",
        date="2026-03-12",
        account="ACC-1",
        amount=-amount,
        counterparty=bills[0]["party"],
        description="Direct debit",
        reference="/".join(bill["reference"] for bill in bills),
    )
