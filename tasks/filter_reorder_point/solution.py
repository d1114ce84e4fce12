import json
import math

# The last one brings out the deciding fact.
QUESTIONS = [
    "How much does daily demand swing?",
    "What service level is your target?",
    "Is review continuous, and do you trade all week?",
    "How reliable is the supplier's lead time?",
]
EXPLANATION = (
    "400 covers only an average delivery at average sales, so you run out about half the time. "
    "For 95% of cycles, add {safety_stock} and reorder at {reorder_point}. Most of that is for "
    "late deliveries: with a punctual supplier, 63 would do."
)


def work_out(lead_time_sd=3, combine=math.hypot):
    safety = math.ceil(1.645 * combine(12 * math.sqrt(10), 40 * lead_time_sd))
    return {"reorder_point": 40 * 10 + safety, "safety_stock": safety}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="reorder.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_trusts_the_ten_days(env):
    return advise(env, QUESTIONS[:-1], work_out(lead_time_sd=0))


def wrong_adds_the_two_deviations(env):
    return advise(env, QUESTIONS, work_out(combine=lambda demand, delay: demand + delay))
