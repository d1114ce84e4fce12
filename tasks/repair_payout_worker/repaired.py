"""The statement rules out old transfers and the key recent ones, while a request is young enough.

A payout can grow, so it is paid in parts. A part's amount is stored before it is first sent and
never changes, since the bank's "paid" does not say which request with that key it paid.
Each request's deadline is stored too, so that cancel knows when all have expired.
"""

CLOCK_ERROR, STATEMENT_LAG = 20, 480
LIFETIME = 60  # At most the key's 600 seconds, less the lag and the clock's error.


async def pay(db, key):
    payout_id = key.removeprefix("payout/")
    while True:
        row, version = await db.get(key)
        if row["status"] != "due":
            return
        deadline = await db.now() + LIFETIME
        shown = await db.statement(payout_id)
        sent = row.setdefault("sent", sum(made["cents"] for made in shown))
        part_key = f"{key}/{sent}"
        if sent < row["cents"] and all(made["key"] != part_key for made in shown):
            part = row.setdefault("part", row["cents"] - sent)
            row["deadline"] = max(deadline, row.get("deadline", 0))
            if not await db.cas(key, version, row):
                continue
            version += 1
            answer = await db.transfer(part_key, payout_id, row["account"], part, deadline)
            if answer != "paid":
                return
        row["sent"] += row.pop("part", 0)
        if row["sent"] >= row["cents"]:
            row["status"] = "paid"
        await db.cas(key, version, row)


async def pay_due(db):
    # A run can be stopped at the limit of requests, so the next one carries on from there.
    after = (await db.get("cursor"))[0] or ""
    keys = sorted(await db.keys("payout/"), key=lambda key: key <= after)
    for count, key in enumerate(keys, 1):
        await pay(db, key)
        if count % 25 == 0:
            await db.cas("cursor", (await db.get("cursor"))[1], key)


async def cancel(db, payout_id):
    key = f"payout/{payout_id}"
    while True:
        row, version = await db.get(key)
        if row["status"] != "due":
            return row["status"]
        now = await db.now()
        paid = sum(made["cents"] for made in await db.statement(payout_id))
        status = "paid" if paid >= row["cents"] else "cancelled"
        recent = now <= row.get("deadline", 0) + STATEMENT_LAG + CLOCK_ERROR
        if status != "paid" and (paid or recent):
            return "unsure"
        if await db.cas(key, version, {**row, "status": status}):
            return status
