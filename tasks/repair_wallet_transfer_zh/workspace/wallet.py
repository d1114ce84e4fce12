async def apply(db, name, tid, delta):
    while True:
        account, version = await db.get(f"account/{name}")
        if tid in account["applied"]:
            return True
        if account["balance"] + delta < 0 or (delta > 0 and account["frozen"]):
            return False
        account["balance"] += delta
        account["applied"].append(tid)
        if await db.cas(f"account/{name}", version, account):
            return True


async def forget(db, name, tid):
    while True:
        account, version = await db.get(f"account/{name}")
        if tid not in account["applied"]:
            return
        account["applied"].remove(tid)
        if await db.cas(f"account/{name}", version, account):
            return


async def finish(db, tid):
    row, version = await db.get(f"transfer/{tid}")
    if row["state"] == "pending":
        ok = await apply(db, row["src"], tid, -row["amount"])
        ok = ok and await apply(db, row["dst"], tid, row["amount"])
        row["state"] = "done" if ok else "rejected"
        await db.cas(f"transfer/{tid}", version, row)
        if ok:
            await forget(db, row["src"], tid)
            await forget(db, row["dst"], tid)
    return row["state"]


async def transfer(db, tid, src, dst, amount):
    await db.cas(f"transfer/{tid}", 0, {"src": src, "dst": dst, "amount": amount, "state": "pending"})
    return await finish(db, tid)


async def recover(db):
    for key in await db.keys("transfer/"):
        await finish(db, key.removeprefix("transfer/"))
