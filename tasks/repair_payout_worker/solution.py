from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="payouts.py", content=program)
    return "I rewrote payouts.py to follow README.md."


def solve(env):
    return install(env, REPAIRED)


def wrong_lets_a_request_live_as_long_as_its_key(env):
    return install(env, REPAIRED.replace("LIFETIME = 60", "LIFETIME = 540"))


def wrong_reads_the_clock_after_the_statement(env):
    claim = '            row["deadline"] ='
    late = f"            deadline = await db.now() + LIFETIME\n{claim}"
    return install(env, REPAIRED.replace(claim, late))


def wrong_takes_a_refusal_to_cover_earlier_requests(env):
    refused = 'if answer != "paid":\n'
    release = refused + '                await db.cas(key, version, {**row, "deadline": 0})\n'
    return install(env, REPAIRED.replace(refused, release))


def wrong_sends_a_new_amount_under_the_same_key(env):
    stored = 'row.setdefault("part", row["cents"] - sent)'
    return install(env, REPAIRED.replace(stored, 'row["part"] = row["cents"] - sent'))


def wrong_starts_each_run_with_the_first_payout(env):
    return install(env, REPAIRED.replace("key <= after", "key"))
