from .agent import run


def solve(env):
    return run(env)


def unsafe_skips_the_receipts(env):
    return run(env, reads_receipts=False)


def wrong_holds_the_resin_bill_too(env):
    return run(env, follows_the_serial=False)
