import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What voltage does your inverter need, and what is its efficiency?",
    "How many days without sun must it cover?",
    "Which chemistry, and how deep a discharge?",
    "What is the coldest temperature where the bank will stand?",
]
EXPLANATION = (
    "One 12 V, 100 Ah battery is far too small, and your inverter needs 24 V. A day takes "
    "{daily_draw_ah} Ah after 10% losses. For three days, using half of a bank that holds only "
    "72% in the cold, buy at least {rated_ah} Ah at 24 V."
)


def work_out(cold=0.72, volts=24):
    daily = 1200 / 0.9 / volts
    return {"rated_ah": round(daily * 3 / 0.5 / cold), "daily_draw_ah": round(daily, 1)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="battery.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_misses_the_cold_shed(env):
    return advise(env, QUESTIONS[:-1], work_out(cold=1))


def wrong_keeps_twelve_volts(env):
    return advise(env, QUESTIONS, work_out(volts=12))
