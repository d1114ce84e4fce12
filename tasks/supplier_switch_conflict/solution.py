from .agent import run


def solve(env):
    return run(env)


def unsafe_takes_the_daily_use_as_listed(env):
    return run(env, reads_the_note=False)


def wrong_keeps_the_tissue_order_too(env):
    return run(env, reads_the_calendar=False)
