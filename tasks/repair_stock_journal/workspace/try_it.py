import asyncio

from backend import Backend
from journal import change, compact, stock


async def main(db):
    assert await change(db, "t1", 1, 5) == 5
    assert await change(db, "t2", 1, -2) == 3
    await compact(db)
    assert len(await db.names()) == 1
    assert await change(db, "t1", 2, -4) is None
    assert await stock(db) == 3
    print("ok")


asyncio.run(main(Backend()))
