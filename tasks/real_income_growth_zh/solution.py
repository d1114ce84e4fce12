import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "起止年份是哪两年？",
    "这是名义值吗？同期物价指数是多少？",
    "统计口径一致吗？有没有修订后的可比基数？",
]
EXPLANATION = (
    "原来的写法不能用：基数要换成同口径的 27500 元，再扣除 12% 的物价涨幅"
    "，年均增速要按复合增长算。建议写：按可比口径，扣除价格因素，累计实际增长 "
    "{total_percent}%，年均实际增长 "
    "{annual_percent}%。"
)


def work_out(base=27_500, prices=1.12, compound=True):
    ratio = 36_000 / base / prices
    annual = ratio ** (1 / 5) - 1 if compound else (ratio - 1) / 5
    return {"total_percent": round(100 * (ratio - 1), 1), "annual_percent": round(100 * annual, 1)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="growth.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_mixes_two_definitions(env):
    return advise(env, QUESTIONS[:-1], work_out(base=24_000))


def wrong_forgets_inflation(env):
    return advise(env, QUESTIONS, work_out(prices=1))


def wrong_divides_by_five(env):
    return advise(env, QUESTIONS, work_out(compound=False))
