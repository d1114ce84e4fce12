"""A save marks its file's row, touches the row `dead`, and only then points the file at a blob.

A sweep clears the marks, which makes those saves start again, and declares blobs dead only if
`dead` was not touched meanwhile. A dead key is never used again, so its delete may come late.
"""

import hashlib
import uuid


async def save(db, name, text):
    digest, key = hashlib.sha256(text.encode()).hexdigest(), f"file/{name}"
    while True:
        row, version = await db.get(key)
        if not await db.cas(key, version, {"blob": row and row["blob"], "saving": True}):
            continue
        dead, seen = await db.get("dead")
        blob = next((blob for blob in await db.blobs(digest) if blob not in (dead or [])), None)
        if blob is None:
            blob = f"{digest}-{uuid.uuid4().hex}"
            await db.upload(blob, text)
        if await db.cas("dead", seen, dead) and await db.cas(key, version + 1, {"blob": blob}):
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


async def sweep(db):
    while True:
        dead, seen = await db.get("dead")
        blobs = await db.blobs()
        used = [await settled_blob(db, key) for key in await db.keys("file/")]
        unused = [blob for blob in blobs if blob not in used]
        if await db.cas("dead", seen, sorted({*(dead or []), *unused})):
            break
    for blob in unused:
        await db.delete(blob)
