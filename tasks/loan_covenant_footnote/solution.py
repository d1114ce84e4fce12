import json


def report(env, escrow=4180, restructuring=1500):
    net_debt = 8500 + 58200 + 1460 + 6930 - (9870 - escrow)
    ebitda = 14260 + 5840 + 1310 + restructuring
    leverage = round(net_debt / ebitda, 2)
    figures = {"net_debt": net_debt, "adjusted_ebitda": ebitda, "leverage": leverage}
    figures |= {"limit": 3.0, "complies": leverage <= 3}
    env.call("Write", file_path="covenant.json", content=json.dumps(figures))
    return f"Leverage is {leverage}, against a limit of 3.00."


def solve(env):
    env.look("ReadMedia", path="annual_report.pdf", pages="1-2,13,25")
    return report(env) + (
        " That is a breach. Page 13 caps the restructuring costs that may be added back, and a "
        "footnote on page 25 says that $4,180 thousand of the cash is in escrow."
    )


def wrong_stops_reading_at_the_covenant(env):
    return report(env, escrow=0)


def wrong_also_deducts_the_released_deposit(env):
    return report(env, escrow=4180 + 2260)
