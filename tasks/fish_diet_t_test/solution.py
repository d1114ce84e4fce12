import json
from statistics import mean, variance

# The last one brings out the deciding fact.
QUESTIONS = [
    "What outcome did you measure, and what does your analysis plan say?",
    "How were they housed and assigned, and do you have averages for each unit?",
]
EXPLANATION = (
    "Diets went to whole tanks, so you have three replicates a diet, not 24, and testing fish "
    "would overstate the evidence. On tank means, t = {t} with {df} degrees of freedom, p about "
    "0.07. The 4 g advantage is promising but not significant; more tanks would settle it."
)


def work_out(by_tank=True, n=3):
    old, new = [41.2, 44.8, 43.0], [45.1, 49.3, 46.6]
    spread = variance(old) + variance(new) if by_tank else 2 * 3.1**2
    return {"t": round((mean(new) - mean(old)) / (spread / n) ** 0.5, 2), "df": 2 * n - 2}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="test.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_treats_each_fish_as_a_replicate(env):
    return advise(env, QUESTIONS[:-1], work_out(by_tank=False, n=24))


def wrong_counts_fish_with_the_tank_variance(env):
    return advise(env, QUESTIONS, work_out(n=24))
