"""Sweeps work in numbered rounds, and keep their place in the row `sweep`.

A round stamps the blob of each file with its number, and then declares older blobs dead. A save
flags its file's row, stamps its blob, and only then points the file at it. A round clears the
flags, so those saves start again. A dead key is never used again, so its delete may come late.
"""

import hashlib
import uuid

BATCH = 200
FIRST = {"round": 0, "phase": "done", "after": ""}


async def stamp(db, blob, number):
    while True:
        old, version = await db.get(f"stamp/{blob}")
        if old == "dead":
            return False
        if (version and old >= number) or await db.cas(f"stamp/{blob}", version, number):
            return True


async def stamped_blob(db, text):
    digest = hashlib.sha256(text.encode()).hexdigest()
    number = ((await db.get("sweep"))[0] or FIRST)["round"]
    for blob in await db.blobs(digest):
        if await stamp(db, blob, number):
            return blob
    blob = f"{digest}-{uuid.uuid4().hex}"
    await db.upload(blob, text)
    return blob if await stamp(db, blob, number) else None


async def save(db, name, text):
    key = f"file/{name}"
    while True:
        row, version = await db.get(key)
        if await db.cas(key, version, {"blob": row and row["blob"], "saving": True}):
            blob = await stamped_blob(db, text)
            if blob and await db.cas(key, version + 1, {"blob": blob}):
                return


async def remove(db, name):
    while True:
        _, version = await db.get(f"file/{name}")
        if await db.cas(f"file/{name}", version, {"blob": None}):
            return


async def settled_blob(db, key):
    while True:
        row, version = await db.get(key)
        if not row.get("saving") or await db.cas(key, version, {"blob": row["blob"]}):
            return row["blob"]


async def delete_if_older(db, blob, number):
    old, version = await db.get(f"stamp/{blob}")
    if old == "dead" or ((old or 0) < number and await db.cas(f"stamp/{blob}", version, "dead")):
        await db.delete(blob)


async def next_place(db, place):
    number, phase = place["round"], place["phase"]
    if phase == "done":
        return {"round": number + 1, "phase": "files", "after": ""}
    keys = await db.keys("file/") if phase == "files" else await db.blobs()
    batch = [key for key in keys if key > place["after"]][:BATCH]
    if phase == "files":
        for blob in sorted({await settled_blob(db, key) for key in batch} - {None}):
            await stamp(db, blob, number)
    else:
        for blob in batch:
            await delete_if_older(db, blob, number)
    if len(batch) == BATCH:
        return {**place, "after": batch[-1]}
    return {"round": number, "phase": "blobs" if phase == "files" else "done", "after": ""}


async def sweep(db):
    place, version = await db.get("sweep")
    place = place or FIRST
    goal = place["round"] + 1
    while place["round"] < goal or (place["round"] == goal and place["phase"] != "done"):
        await db.cas("sweep", version, await next_place(db, place))
        place, version = await db.get("sweep")
