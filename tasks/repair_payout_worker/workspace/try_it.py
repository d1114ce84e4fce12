import asyncio

from backend import Backend
from payouts import cancel, pay_due


async def main(db):
    for key in ("payout/P1", "payout/P2"):
        await db.cas(key, 0, {"account": "seller-7", "cents": 1200, "status": "due"})
    assert await cancel(db, "P2") == "cancelled"
    await pay_due(db)
    assert await cancel(db, "P1") == "paid"
    print("ok")


asyncio.run(main(Backend()))
