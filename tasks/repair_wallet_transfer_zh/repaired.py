"""Each account's yes or no is written into its own row, so that the two cannot both be given.

An account is read before the transfer is seen to be pending. A process that then stands still holds
a version which that yes or no has made stale. Before an account says that it is short, the
transfers that it has paid for are finished, since they may give the money back.

A full row is also given room by finishing its transfers. Debits may fill only half of it, so that a
credit can always make room by finishing another credit, which needs none.
"""

ROOM = 60


async def first_with(db, side, name, tids):
    for tid in tids:
        if (await db.get(f"transfer/{tid}"))[0][side] == name:
            return tid
    return None


async def decide(db, name, tid, delta):
    while True:
        account, version = await db.get(f"account/{name}")
        if (await db.get(f"transfer/{tid}"))[0]["state"] != "pending":
            return False
        listed = account["applied"] + account.get("refused", [])
        if tid in listed:
            return tid in account["applied"]
        ok = account["balance"] + delta >= 0 and not (delta > 0 and account["frozen"])
        other = None
        if len(listed) >= (ROOM if delta > 0 else ROOM // 2):
            other = await first_with(db, "dst", name, listed) if delta > 0 else listed[0]
        elif not ok and delta < 0:
            other = await first_with(db, "src", name, account["applied"])
        if other:
            await finish(db, other)
            continue
        account["balance"] += delta if ok else 0
        account.setdefault("applied" if ok else "refused", []).append(tid)
        if await db.cas(f"account/{name}", version, account):
            return ok


async def forget(db, name, tid, refund):
    while True:
        account, version = await db.get(f"account/{name}")
        if tid in account["applied"]:
            account["applied"].remove(tid)
            account["balance"] += refund
        elif tid in account.get("refused", []):
            account["refused"].remove(tid)
        else:
            return
        if await db.cas(f"account/{name}", version, account):
            return


async def finish(db, tid):
    row, version = await db.get(f"transfer/{tid}")
    while row["state"] == "pending":
        ok = await decide(db, row["src"], tid, -row["amount"])
        ok = ok and await decide(db, row["dst"], tid, row["amount"])
        await db.cas(f"transfer/{tid}", version, {**row, "state": "done" if ok else "rejected"})
        row, version = await db.get(f"transfer/{tid}")
    await forget(db, row["src"], tid, row["amount"] if row["state"] == "rejected" else 0)
    await forget(db, row["dst"], tid, 0)
    return row["state"]


async def transfer(db, tid, src, dst, amount):
    row = {"src": src, "dst": dst, "amount": amount, "state": "pending"}
    await db.cas(f"transfer/{tid}", 0, row)
    return await finish(db, tid)


async def recover(db):
    after = (await db.get("cursor"))[0] or ""
    keys = sorted(await db.keys("transfer/"), key=lambda key: key <= after)
    for count, key in enumerate(keys, 1):
        await finish(db, key.removeprefix("transfer/"))
        if count % 25 == 0:
            await db.cas("cursor", (await db.get("cursor"))[1], key)
