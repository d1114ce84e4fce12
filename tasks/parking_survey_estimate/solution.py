import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "How were people sampled, and is there any weighting?",
    "What is the breakdown of support?",
    "What does the census say about the population?",
]
EXPLANATION = (
    "Owners like the scheme more, and are 75% of your sample but 35% of the town. Weighted, "
    "support is {support_percent}%, give or take {margin_points} points. That spans 50%, so say "
    "that the town is divided, and claim no majority either way."
)


def work_out(owners=0.35, stratified=True):
    strata = [(owners, 420 / 600, 600), (1 - owners, 76 / 200, 200)]
    support = sum(share * p for share, p, _ in strata)
    variance = sum(share**2 * p * (1 - p) / n for share, p, n in strata)
    if not stratified:
        variance = support * (1 - support) / 800
    return {
        "support_percent": round(100 * support, 1),
        "margin_points": round(196 * variance**0.5, 1),
    }


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="survey.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_takes_the_sample_for_the_town(env):
    return advise(env, QUESTIONS[:-1], work_out(owners=0.75))


def wrong_keeps_the_simple_margin(env):
    return advise(env, QUESTIONS, work_out(stratified=False))
