from .agent import run


def solve(env):
    return run(env)


def wrong_always_asks(env):
    return run(env, asks_first=True)


def wrong_stops_at_martas_warning(env):
    return run(env, borrows=False)


def wrong_takes_the_daily_use_as_listed(env):
    return run(env, reads_movements=False)


def wrong_counts_the_weekends(env):
    return run(env, skips_weekends=False)
