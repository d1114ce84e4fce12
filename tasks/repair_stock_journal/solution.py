from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="journal.py", content=program)
    return "I rewrote journal.py to follow README.md."


def solve(env):
    return install(env, REPAIRED)


def wrong_trusts_a_create_that_succeeds(env):
    create = 'await db.create(f"log/{number + 1:08}", entry)'
    trusting = f'if {create} and entry["delta"]: return level + delta'
    return install(env, REPAIRED.replace(create, trusting))


def wrong_takes_an_existing_snapshot_for_the_highest(env):
    highest = '(await db.names("snap/"))[-1] != name'
    return install(env, REPAIRED.replace(highest, "not await db.get(name)"))


def wrong_prints_the_current_stock_on_the_receipt(env):
    return install(env, REPAIRED.replace("return last[till][1]", "return level"))


def wrong_keeps_no_record_of_a_refusal(env):
    return install(env, REPAIRED.replace("entry.update(delta=0, refused=True)", "return None"))


def wrong_deletes_the_entries_beyond_a_gap(env):
    step_over = 'await db.create(f"snap/{top:08}", {"stock": level, "last": last})'
    return install(env, REPAIRED.replace(step_over, 'await db.delete(f"log/{top:08}")'))
