from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="wallet.py", content=program)
    return "已按 README.md 的规则重写 wallet.py。"


def solve(env):
    return install(env, REPAIRED)


def wrong_checks_the_transfer_before_reading_the_account(env):
    read = '        account, version = await db.get(f"account/{name}")\n'
    marked = "        listed = "
    return install(env, REPAIRED.replace(read, "", 1).replace(marked, read + marked))


def wrong_refuses_without_writing_to_the_account(env):
    return install(
        env, REPAIRED.replace("        if await db.cas", "        if not ok or await db.cas", 1)
    )


def wrong_never_forgets_a_transfer(env):
    return install(env, REPAIRED.replace('account["refused"].remove(tid)', "return"))


def wrong_rejects_while_another_transfer_holds_the_money(env):
    return install(env, REPAIRED.replace("elif not ok and delta < 0:", "elif False:"))


def wrong_lets_dead_transfers_fill_a_row(env):
    return install(env, REPAIRED.replace("ROOM = 60", "ROOM = 6000"))
