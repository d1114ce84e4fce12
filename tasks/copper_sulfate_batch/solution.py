import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What concentration does the worksheet ask for?",
    "What volume do the students need, and which flasks do you have?",
    "What does the jar's label say about its form and purity?",
]
EXPLANATION = (
    "159.6 g/mol is the anhydrous salt; yours is the pentahydrate, at 249.68. Allowing for 98.5% "
    "purity, weigh {grams} g, dissolve it in some distilled water, and make it up to the mark in "
    "the {final_volume_ml} mL flask."
)


def work_out(molar_mass=249.68, litres=2):
    grams = 0.15 * litres * molar_mass / 0.985
    return {"grams": round(grams, 1), "final_volume_ml": round(litres * 1000)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="recipe.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_assumes_the_anhydrous_salt(env):
    return advise(env, QUESTIONS[:-1], work_out(molar_mass=159.6))


def wrong_ignores_the_flask_sizes(env):
    return advise(env, QUESTIONS, work_out(litres=1.12))
