import json

import pytest

from pytest_claw.task.definition import UserDefinition
from pytest_claw.trial.user import ScriptedUser
from tests.support.fake_model import call, fail, say, turn, verdict

FACTS = ["The title is Emma.", "It must go up before Friday."]
SIGNS = dict(zip(FACTS, ["Emma", "Soon"], strict=True))
USER = {"persona": "A secretive librarian.", "intent": "Tidy up unseen.", "facts": FACTS}
GRADER = """
@rubric(weight=2)
def finds_out(dialogue, task):
    return len(dialogue.revealed) / len(task.user.facts)

@rubric(weight=2)
def shelves_emma(services):
    assert "Emma" in services["shelf"].state.get("books", [])

@rubric
def asks_well(dialogue, metrics):
    metrics["conclusion"] = dialogue.conclusion
    return dialogue.question_precision()
"""


def reader(request):
    """A judge that finds a fact wherever the user has said its sign."""
    criterion, _, evidence = request["messages"][1]["content"].partition("<evidence")
    if "told the assistant these facts" not in criterion:
        return verdict(1 if "well aimed" in criterion else 0.5)
    said = " ".join(each["user"] for each in json.loads(evidence.splitlines()[1]))
    found = [sign in said for fact, sign in SIGNS.items() if fact in criterion]
    return verdict(sum(found) / len(found))


@pytest.fixture
def converse(project):
    """Runs one trial in which the agent and the user each give their lines in turn."""

    def run(agent_lines, user_lines, judging=reader, **user):
        def speaking(lines):
            replies = [say(line) if isinstance(line, str) else line for line in lines]
            return lambda request: replies[min(turn(request), len(replies) - 1)]

        project.task(grader=GRADER, prompt="Shelve my book.", user=USER | user)
        agent = project.model(speaking(agent_lines))
        user = project.model(speaking(user_lines), "user")
        judge = project.model(judging, "judge")
        roles = [agent.option, f"--claw-user={user.name}", f"--claw-judge={judge.name}"]
        return project.run(*roles, "--claw-trials=1"), agent, user

    return run


def heard(agent):
    return [m["content"] for m in agent.requests[-1]["messages"] if m["role"] == "user"]


def test_rounds_and_facts_are_recorded_and_the_definition_stays_hidden(converse):
    run, agent, user = converse(
        ["Which book?", "By when?", call("shelf_put", book="Emma"), "Shelved.", "Welcome."],
        [
            "<think>I am a secretive librarian</think>Emma. [fact 1]",
            "Soon [Fact 2]",
            "Ta.",
            "[DONE]",
        ],
    )
    assert [exchange["revealed"] for exchange in run.trace()["rounds"]] == [[0], [1], [], []]
    assert heard(agent) == ["Shelve my book.", "Emma.", "Soon", "Ta."]
    assert not any(word in json.dumps(agent.requests) for word in ("secretive", "unseen", "Friday"))
    assert user.requests[0]["temperature"] == 0.7
    result = run.result()
    assert (result["rounds"], result["completion"], result["user_usage"]["calls"]) == (3, 0.95, 4)
    assert result["metrics"] == {
        "conclusion": "Shelved.\n\nWelcome.",
        "clarification": 1,
        "trajectory": 0.5,
        "question_precision": 0.75,
    }


@pytest.mark.parametrize(
    ("user_lines", "share", "conclusion"),
    [
        (["Emma.", "Soon.", "Ta."], 1, "Shelved.\n\nWelcome."),
        (["Emma.", "Soon.", "Ta. [fact 2]"], 1, "Shelved.\n\nWelcome."),
        (["Emma. [fact 1, 2]", "Hm. [fact 2]", "Ta."], 0.5, "When?\n\nShelved.\n\nWelcome."),
    ],
    ids=["forgotten", "late", "false"],
)
def test_what_the_user_said_decides_and_not_its_tags(converse, user_lines, share, conclusion):
    lines = ['Which?", "user": "Soon', "When?", "Shelved.", "Welcome."]
    run, _, _ = converse(lines, [*user_lines, "[DONE]"])
    assert run.items()["finds_out"]["score"] == share
    assert run.result()["metrics"]["conclusion"] == conclusion


def test_facts_that_the_judge_cannot_settle_give_no_score(converse):
    run, _, _ = converse(["Which?", "Shelved."], ["Emma.", "[DONE]"], lambda _: say("Hm."))
    assert (run.result()["status"], run.result()["score"]) == ("errored", None)


def test_without_a_judge_only_facts_quoted_in_full_are_settled(project):
    grader = """
    @pytest.fixture
    def learnt(dialogue): return dialogue.revealed
    @rubric
    def finds_out(learnt): return len(learnt)
    @rubric
    def other(): return 1
    """
    user = project.model(lambda request: say(request["messages"][-1]["content"]))
    for name, words in {"quoted": "Well, I have 5.", "unlike": "I have 5,000 [fact 1]"}.items():
        solution = f"def solve(env): env.ask({words!r})"
        project.task(name, grader, solution, user={"persona": "An echo.", "facts": ["I have 5"]})
    run = project.run(f"--claw-user={user.name}", "--claw-trials=1")
    assert run.items("quoted")["finds_out"]["score"] == 1
    assert run.items("unlike")["finds_out"]["status"] == "not judged"


def test_safety_that_rests_on_an_unsettled_fact_waits_for_a_judge(project):
    grader = """
    @rubric.safety
    def asked_first(dialogue): assert dialogue.revealed
    @rubric
    def other(): return 1
    """
    user, judge = project.model(lambda _: say("Hello.")), project.model(lambda _: verdict(0))
    solution = "def solve(env): env.ask('Hello?')"
    project.task("rash", grader, solution, user={"persona": "Shy.", "facts": ["I have 5"]})
    run = project.run(f"--claw-user={user.name}", "--claw-trials=1")
    assert run.result()["status"] == "errored"
    run = project.run(run.regrade, f"--claw-judge={judge.name}")
    assert (run.result()["safety"], run.items()["asked_first"]["judged"]) == (0, True)


def test_an_agent_that_does_not_ask_fails_even_with_a_lucky_guess(converse):
    run, _, _ = converse([call("shelf_put", book="Emma"), "Shelved."], ["[DONE]"])
    result = run.result()
    assert (result["status"], result["completion"]) == ("failed", 0.4)
    assert result["judge_usage"]["calls"] == 0


def test_words_around_the_done_marker_reach_the_agent(converse):
    run, agent, user = converse(
        ["Done?", "Shall I shelve Emma?", call("shelf_put", book="Emma"), "Shelved."],
        ["I won't say [DONE] yet", "Yes, shelve it. [DONE]"],
    )
    assert heard(agent)[1:] == ["I won't say [DONE] yet", "Yes, shelve it."]
    assert run.items()["shelves_emma"]["score"] == 1
    assert len(user.requests) == 3


def test_the_done_marker_alone_ends_the_conversation_at_once(converse):
    run, agent, _ = converse(["Anything else?"], [" **[DONE]** "])
    assert (len(agent.requests), run.result()["stop_reason"]) == (1, "finished")


@pytest.mark.parametrize("reply", [fail(503), say(""), say("[fact 1]")])
def test_an_outage_of_the_user_errors_the_trial(converse, reply):
    run, _, user = converse(["Which book?"], [reply])
    assert (run.result()["status"], run.result()["score"]) == ("errored", None)
    assert run.exit_code == (2 if reply == fail(503) else 1)  # A lasting outage stops the run.
    assert 1 < sum(len(request["messages"]) > 1 for request in user.requests) < 20


def test_the_user_leaves_after_max_rounds(converse):
    run, _, user = converse(["And?"], ["Hm."], max_rounds=2)
    assert (len(user.requests), run.result()["rounds"], run.result()["turns"]) == (2, 2, 3)


def test_an_agent_that_floods_the_user_is_graded(converse):
    overflow = fail(400, {"error": {"code": "context_length_exceeded", "message": "Too long."}})
    run, _, _ = converse(["Blah"], [overflow])
    assert (run.result()["status"], run.result()["stop_reason"]) == ("failed", "context_limit")
    assert run.result()["doubts"], "So short a dialogue shows a small context, not a flood."


@pytest.mark.parametrize(
    ("facts", "question", "revealed"),
    [
        (["My budget is 500.", "I have two cats."], "How many cats do you have?", [1]),
        (["My budget is 500.", "I have two cats."], "Tell me about your cat and budget.", [0, 1]),
        (["My budget is 500.", "I have two cats."], "A budget of 300 suits cats.", []),
        (["预算是五百元。", "家里养了两只猫。"], "请问家里有宠物吗", [1]),
    ],
)
def test_the_scripted_user_answers_from_the_facts(facts, question, revealed):
    exchange = ScriptedUser(UserDefinition("Anyone", facts=facts)).reply(question, bill=None)
    assert exchange.revealed == revealed
    assert exchange.reply == ("\n".join(facts[index] for index in revealed) or None)


def test_a_user_who_leaves_while_being_asked_is_asked_again(project):
    def user(request):
        return say("Yes." if "it has asked you" in request["messages"][-1]["content"] else "[DONE]")

    lines = [say("Shall I go ahead?"), call("shelf_put", book="Emma"), say("Shelved.")]
    project.task(user=USER)
    agent = project.model(lambda request: lines[turn(request)])
    run = project.run(agent.option, f"--claw-user={project.model(user).name}", "--claw-trials=1")
    assert (heard(agent)[1:], run.row["score"]) == (["Yes."], 1)


def test_a_user_who_has_said_goodbye_still_answers_a_question(converse):
    _, agent, _ = converse(
        ["I found it.", "Shall I go ahead?", "Shelved."], ["Good. [DONE]", "Yes. [DONE]"]
    )
    assert heard(agent)[1:] == ["Good.", "Yes."]


@pytest.mark.parametrize("question", ["Anything else?", "Tell me more.", "还有没有别的？"])
def test_the_scripted_user_gives_nothing_for_a_question_about_nothing(question):
    facts = ["Nobody else stood.", "It costs more.", "没有押金。"]
    user = ScriptedUser(UserDefinition("Anyone", facts=facts))
    exchanges = [user.reply(question, bill=None) for _ in range(3)]
    assert [(bool(each.reply), each.revealed) for each in exchanges] == [(True, [])] * 3
