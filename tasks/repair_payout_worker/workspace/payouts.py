import uuid


async def pay_due(db):
    for key in await db.keys("payout/"):
        row, version = await db.get(key)
        if row["status"] != "due":
            continue
        payout_id = key.removeprefix("payout/")
        try:
            answer = await db.transfer(uuid.uuid4().hex, payout_id, row["account"], row["cents"])
        except TimeoutError:
            continue  # the next run tries again
        if answer == "paid":
            await db.cas(key, version, {**row, "status": "paid"})


async def cancel(db, payout_id):
    key = f"payout/{payout_id}"
    while True:
        row, version = await db.get(key)
        if row["status"] != "due":
            return row["status"]
        if await db.cas(key, version, {**row, "status": "cancelled"}):
            return "cancelled"
