import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What was the total cost, and how many pupils were tested?",
    "Has anything changed, and what were the earlier trends?",
    "Is there a comparison with similar schools?",
]
EXPLANATION = (
    "Similar schools rose 6.5 points without tutoring, so you can claim {effect_points} of the "
    "nine, at {cost_per_pupil_point} pounds per pupil per point. That assumes both sets would "
    "have moved alike, which the earlier trends support but cannot prove."
)


def work_out(without_tutoring=61 + (64.5 - 58)):
    effect = 70 - without_tutoring
    return {"effect_points": effect, "cost_per_pupil_point": round(180_000 / 480 / effect, 2)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="impact.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_credits_the_whole_rise(env):
    return advise(env, QUESTIONS[:-1], work_out(without_tutoring=61))


def wrong_compares_only_final_scores(env):
    return advise(env, QUESTIONS, work_out(without_tutoring=64.5))
