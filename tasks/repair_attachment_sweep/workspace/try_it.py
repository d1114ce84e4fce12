import asyncio

from attachments import remove, save, sweep
from backend import Backend


async def main(db):
    await save(db, "a.txt", "hello")
    await save(db, "b.txt", "hello")
    await save(db, "c.txt", "bye")
    await remove(db, "c.txt")
    await sweep(db)
    assert [await db.download(key) for key in await db.blobs()] == ["hello"]
    print("ok")


asyncio.run(main(Backend()))
