from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="journal.py", content=program)
    return "I rewrote journal.py to follow README.md."


def solve(env):
    return install(env, REPAIRED)


def wrong_trusts_a_create_that_succeeds(env):
    create = 'await db.create(f"log/{number + 1:08}", {"till": till, "seq": seq, "delta": delta})'
    return install(env, REPAIRED.replace(create, f"if {create}: return level + delta"))


def wrong_takes_an_existing_snapshot_for_the_highest(env):
    highest = '(await db.names("snap/"))[-1] == name'
    return install(env, REPAIRED.replace(highest, "await db.get(name)"))


def wrong_prints_the_current_stock_on_the_receipt(env):
    return install(env, REPAIRED.replace("return last[till][1]", "return level"))
