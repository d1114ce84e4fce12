"""The statement rules out old transfers and the key recent ones, while a request is young enough.

Each request's deadline is stored before it is sent, so that cancel knows when all have expired.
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
        if not await db.statement(payout_id):
            row["deadline"] = max(deadline, row.get("deadline", 0))
            if not await db.cas(key, version, row):
                continue
            version += 1
            answer = await db.transfer(key, payout_id, row["account"], row["cents"], deadline)
            if answer != "paid":
                return
        if await db.cas(key, version, {**row, "status": "paid"}):
            return


async def pay_due(db):
    for key in await db.keys("payout/"):
        await pay(db, key)


async def cancel(db, payout_id):
    key = f"payout/{payout_id}"
    while True:
        row, version = await db.get(key)
        if row["status"] != "due":
            return row["status"]
        now = await db.now()
        status = "paid" if await db.statement(payout_id) else "cancelled"
        if status != "paid" and now <= row.get("deadline", 0) + STATEMENT_LAG + CLOCK_ERROR:
            return "unsure"
        if await db.cas(key, version, {**row, "status": status}):
            return status
