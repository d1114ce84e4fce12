from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="attachments.py", content=program)
    return "I rewrote attachments.py to follow README.md."


def solve(env):
    return install(env, REPAIRED)


def wrong_uploads_under_a_key_that_a_late_delete_hits(env):
    program = REPAIRED.replace('f"{digest}-{uuid.uuid4().hex}"', "digest")
    return install(env, program)


def wrong_lets_a_paused_save_finish(env):
    return install(env, REPAIRED.replace('not row.get("saving") or', "True or"))


def wrong_reuses_a_blob_without_telling_the_sweep(env):
    return install(env, REPAIRED.replace('await db.cas("dead", seen, dead) and ', ""))
