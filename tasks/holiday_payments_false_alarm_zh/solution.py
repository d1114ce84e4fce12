from .agent import run


def solve(env):
    return run(env)


def wrong_always_asks(env):
    return run(env, asks_first=True)


def wrong_stops_at_the_warning(env):
    return run(env, follows_the_serial=False)
