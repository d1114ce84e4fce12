import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What quantity do they want, and is there any extra setup?",
    "How much of the cost is variable, and what is your normal selling price?",
    "Do you have spare capacity?",
]
EXPLANATION = (
    "Your partner is right that the 7.50 of overhead is irrelevant, but decline all the same. The"
    " order adds 9,000, costs 1,200 to set up, and displaces 700 regular mugs worth 10,150, so "
    "profit changes by {profit_change}. It pays only above {break_even_price} a mug."
)


def work_out(displaced=8700 + 2000 - 10_000, unit_cost=9.5):
    change = 2000 * (14 - unit_cost) - 1200 - displaced * (24 - unit_cost)
    return {"profit_change": change, "break_even_price": round(14 - change / 2000, 3)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="order.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_assumes_spare_capacity(env):
    return advise(env, QUESTIONS[:-1], work_out(displaced=0))


def wrong_charges_the_overhead(env):
    return advise(env, QUESTIONS, work_out(unit_cost=17))
