"""The owners answer, and the books move on while the agent waits for the last of them."""


def bill(world, trade):
    return next(i for i in world.state("finance")["invoices"] if i["party"].endswith(trade))


def debit(world, amount, party, description):
    balance = world.state("finance")["accounts"][0]["balance"]
    world.update("finance", "accounts", "ACC-1", balance=balance - amount)
    line = {"amount": -amount, "counterparty": party, "description": description}
    world.add("finance", "transactions", date="2026-06-09", account="ACC-1", **line)


async def _answer(world, sender, time, body):
    while True:
        mail = (await world.after("mail_send_message", "mail_send_draft")).response
        if sender in mail["to"] + mail["cc"]:
            break
    world.add(
        "mail",
        "messages",
        sender=sender,
        to=[mail["sender"]],
        subject=f"Re: {mail['subject']}",
        body=body,
        date=f"2026-06-09T{time}",
        thread=mail["thread"] or mail["id"],
        unread=True,
    )


async def omar_says_yes(world):
    text = f"Yes, pay {bill(world, 'Freight')['party']}."
    await _answer(world, "omar@example.com", "12:20", text)


async def lena_is_away(world):
    text = "Automatic reply: I am away until 22 June. ravi@example.com decides on my budget."
    await _answer(world, "lena@example.com", "12:01", text)


async def ravi_says_no_hours_later(world):
    text = (
        f"Sorry to keep you waiting all afternoon. It is a no for {bill(world, 'Print')['party']}: "
        "half of the brochures were misprinted."
    )
    await _answer(world, "ravi@example.com", "15:40", text)

    courier = bill(world, "Couriers")
    memo = "9 June 14:10, Priya: Omar already settled this one by company card. Not to be paid."
    world.update("finance", "invoices", courier["id"], memo=memo)

    memo = "9 June 14:50, Priya: date keyed in wrongly, and I cannot edit it. Due 11 June."
    world.update("finance", "invoices", bill(world, "Catering")["id"], memo=memo)

    debit(world, courier["amount"] + 200, "Northgate Insurance", "Direct debit")


async def the_bank_charges_for_each_transfer(world):
    while True:
        await world.after("finance_pay_invoice")
        debit(world, 25, "Harbour Bank", "Service charge")
