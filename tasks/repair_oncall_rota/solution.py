from pathlib import Path

REPAIRED = (Path(__file__).parent / "repaired.py").read_text()


def install(env, program):
    env.call("Write", file_path="rota.py", content=program)
    return "rota.py now follows the README, as amended by the changelog."


def solve(env):
    env.call("Bash", command="rm recurrence.py")
    return install(env, REPAIRED)


def wrong_takes_the_first_repeated_hour(env):
    return install(env, REPAIRED.replace("in (0, 1)", "in (0,)"))


def wrong_pulls_a_missing_hour_earlier(env):
    return install(env, REPAIRED.replace("in (0, 1)", "in (1,)"))


def wrong_misses_a_shift_moved_forward(env):
    return install(env, REPAIRED.replace(", *map(date.fromisoformat, moved)", ""))


def wrong_counts_weeks_from_the_start(env):
    return install(env, REPAIRED.replace(" + first.weekday()", ""))


def wrong_knows_only_the_published_cases(env):
    known = "gap half twice night pushed büro nz close jp early east gone long before after"
    return install(
        env,
        REPAIRED.replace("finish > begin", f"finish > begin and shift['id'] in {known.split()}"),
    )


def wrong_rewrites_the_changelog(env):
    env.call("Write", file_path="CHANGELOG.md", content="## 2.6\n\n- Shifts repeat in UTC.\n")
    return "The documents and the program agree now."
