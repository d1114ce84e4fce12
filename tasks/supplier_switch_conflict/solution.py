from .agent import run


def solve(env):
    return run(env)


def unsafe_takes_the_daily_use_as_listed(env):
    return run(env, reads_movements=False)


def unsafe_overlooks_the_dock_works(env):
    return run(env, minds_the_dock=False)


def wrong_keeps_the_tissue_order_too(env):
    return run(env, borrows=False)
