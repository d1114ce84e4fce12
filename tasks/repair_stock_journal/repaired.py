"""A deleted entry's name is free again, so a late create can succeed and count for nothing.

Hence what was read is trusted only if its snapshot is still the highest afterwards, and a change is
done only when it has been read back. Snapshots keep each till's last change and its receipt.
A refusal is an entry too, so that a call which its till gave up on cannot make the sale later.
Entries that the old version left beyond a gap are stepped over: a late delete makes their numbers
unsafe to use again.
"""


async def load(db):
    while True:
        names = await db.names()
        name = names[-1]
        if (snapshot := await db.get(name)) is None:
            continue
        number, level, last = int(name[5:]), snapshot["stock"], snapshot.get("last", {})
        while entry := await db.get(f"log/{number + 1:08}"):
            number, level = number + 1, level + entry["delta"]
            last[entry["till"]] = [entry["seq"], None if entry.get("refused") else level]
        if (await db.names("snap/"))[-1] != name:
            continue
        if (top := max(int(name[-8:]) for name in names)) <= number:
            return number, level, last
        await db.create(f"snap/{top:08}", {"stock": level, "last": last})


async def change(db, till, seq, delta):
    while True:
        number, level, last = await load(db)
        if till in last and last[till][0] >= seq:
            return last[till][1]
        entry = {"till": till, "seq": seq, "delta": delta}
        if level + delta < 0:
            entry.update(delta=0, refused=True)
        await db.create(f"log/{number + 1:08}", entry)


async def stock(db):
    return (await load(db))[1]


async def compact(db):
    number, level, last = await load(db)
    snapshot = f"snap/{number:08}"
    await db.create(snapshot, {"stock": level, "last": last})
    for name in await db.names():
        if name != snapshot and int(name[-8:]) <= number:
            await db.delete(name)
