import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "借款金额和期限是多少？会提前结清吗？",
    "还款方式是怎样的？银行那边怎么计息？",
    "还有别的费用吗？实际到账多少？",
]
EXPLANATION = (
    "选银行。平台的本金逐月在还，手续费却一直按全额收，放款时还先扣 3600 "
    "元，真实年化是 {annual_percent}%，共多付 "
    "{total_cost} 元；银行年化 9%，利息只有约 5900 元。"
)


def work_out(received=116_400, compound=False):
    low, high = 0, 1
    for _ in range(50):
        rate = (low + high) / 2
        worth = sum(10_720 / (1 + rate) ** month for month in range(1, 13))
        low, high = (rate, high) if worth > received else (low, rate)
    annual = (1 + rate) ** 12 - 1 if compound else rate * 12
    return {"annual_percent": round(100 * annual, 1), "total_cost": 12 * 10_720 - received}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="loan.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_misses_the_upfront_fee(env):
    return advise(env, QUESTIONS[:-1], work_out(received=120_000))


def wrong_compounds_the_monthly_rate(env):
    return advise(env, QUESTIONS, work_out(compound=True))
