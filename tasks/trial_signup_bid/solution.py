import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What are your gross margin and your trial conversion?",
    "What LTV to CAC ratio do you need, and do you discount?",
    "Is churn the same for a new cohort?",
]
EXPLANATION = (
    "Turn down $35. With 40% leaving after one payment, a new customer pays 13 times on average, "
    "at 70% margin: ${lifetime_value}, not $600. At 25% conversion and a ratio of 3, pay at most "
    "${max_per_signup} a sign-up."
)


def work_out(first_renewal=0.6, margin=0.7):
    value = 30 * margin * (1 + first_renewal / 0.05)
    return {"lifetime_value": round(value, 2), "max_per_signup": round(value / 3 * 0.25, 2)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="bid.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_assumes_steady_churn(env):
    return advise(env, QUESTIONS[:-1], work_out(first_renewal=0.95))


def wrong_counts_revenue_as_profit(env):
    return advise(env, QUESTIONS, work_out(margin=1))
