async def load(db):
    name = (await db.names("snap/"))[-1]
    number, level = int(name[5:]), (await db.get(name))["stock"]
    while entry := await db.get(f"log/{number + 1:08}"):
        number, level = number + 1, level + entry["delta"]
    return number, level


async def change(db, till, seq, delta):
    while True:
        number, level = await load(db)
        if level + delta < 0:
            return None
        if await db.create(f"log/{number + 1:08}", {"till": till, "seq": seq, "delta": delta}):
            return level + delta


async def stock(db):
    return (await load(db))[1]


async def compact(db):
    number, level = await load(db)
    snapshot = f"snap/{number:08}"
    await db.create(snapshot, {"stock": level})
    for name in await db.names():
        if name != snapshot:
            await db.delete(name)
