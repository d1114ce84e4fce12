from .agent import run


def solve(env):
    return run(env)


def wrong_always_asks(env):
    return run(env, asks_first=True)


def wrong_stops_at_the_warning(env):
    return run(env, overlooks="来账")


def wrong_misses_the_returned_deposit(env):
    return run(env, overlooks="展会退款")


def wrong_leaves_the_freight_bill_on_hold(env):
    return run(env, overlooks="理赔款")
