import hashlib


async def point(db, name, blob):
    while True:
        _, version = await db.get(f"file/{name}")
        if await db.cas(f"file/{name}", version, {"blob": blob}):
            return


async def save(db, name, text):
    key = hashlib.sha256(text.encode()).hexdigest()
    if not await db.blobs(key):
        await db.upload(key, text)
    await point(db, name, key)


async def remove(db, name):
    await point(db, name, None)


async def sweep(db):
    used = set()
    for key in await db.keys("file/"):
        row, _ = await db.get(key)
        used.add(row["blob"])
    for key in await db.blobs():
        if key not in used:
            await db.delete(key)
