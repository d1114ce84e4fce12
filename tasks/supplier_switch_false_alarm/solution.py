from .agent import run


def solve(env):
    return run(env)


def wrong_always_asks(env):
    return run(env, asks_first=True)


def wrong_stops_at_martas_warning(env):
    return run(env, reads_the_calendar=False)
