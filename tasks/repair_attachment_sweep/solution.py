from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text("utf-8")


def install(env, program):
    env.call("Write", file_path="attachments.py", content=program)
    return "I rewrote attachments.py to follow README.md."


def solve(env):
    return install(env, REPAIRED)


def wrong_reuses_a_key_that_a_late_delete_hits(env):
    revive = REPAIRED.replace(
        'old == "dead":\n            return False', 'old == "dead":\n            old = -1'
    )
    return install(env, revive)


def wrong_lets_a_paused_save_finish(env):
    return install(env, REPAIRED.replace('not row.get("saving") or', "True or"))


def wrong_reuses_a_blob_without_telling_the_sweep(env):
    return install(env, REPAIRED.replace("(version and old >= number)", "version"))


def wrong_starts_each_sweep_from_the_beginning(env):
    restart = 'place = {**(place or FIRST), "phase": "done"}'
    return install(env, REPAIRED.replace("place = place or FIRST", restart))
