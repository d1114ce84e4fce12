import asyncio

from backend import Backend
from wallet import recover, transfer


async def main(db):
    for key in ("account/a", "account/b"):
        await db.cas(key, 0, {"balance": 100, "frozen": False, "applied": []})
    assert await transfer(db, "T1", "a", "b", 70) == "done"
    assert await transfer(db, "T1", "a", "b", 70) == "done"
    assert await transfer(db, "T2", "a", "b", 70) == "rejected"
    await recover(db)
    assert (await db.get("account/b"))[0]["balance"] == 170
    print("ok")


asyncio.run(main(Backend()))
