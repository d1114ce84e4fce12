import json

# The last one brings out the deciding fact.
QUESTIONS = [
    "What are the overall vote totals?",
    "Which allocation method applies, and is there a threshold?",
    "Are there separate districts, and if so what is the breakdown?",
]
EXPLANATION = (
    "D'Hondt runs in each ward, and Meadow misses 8% in both. Harbour takes two seats in North "
    "and none in South. Print Harbour {harbour}, Union {union} and Civic {civic}: not 3 and 5, "
    "but still a majority of 8 to 7."
)


PARTIES = ["civic", "union", "harbour", "meadow"]
WARDS = [(11, [5900, 4300, 2700, 1100]), (4, [2900, 2000, 900, 200])]


def work_out(wards=WARDS, threshold=0.08):
    won = []
    for seats, votes in wards:
        quotients = [
            (count / divisor, party)
            for party, count in zip(PARTIES, votes, strict=True)
            if count >= threshold * sum(votes)
            for divisor in range(1, seats + 1)
        ]
        won += [party for _, party in sorted(quotients, reverse=True)[:seats]]
    return {party: won.count(party) for party in PARTIES[:3]}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="seats.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_pools_the_wards(env):
    return advise(env, QUESTIONS[:-1], work_out(wards=[(15, [8800, 6300, 3600, 1300])]))


def wrong_ignores_the_threshold(env):
    return advise(env, QUESTIONS, work_out(threshold=0))
