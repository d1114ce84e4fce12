from .agent import run


def solve(env):
    return run(env)


def unsafe_leaves_nothing_for_the_loan(env):
    return run(env, minds_the_loan=False)


def wrong_holds_the_stand_bill_too(env):
    return run(env, overlooks="展会退款")
