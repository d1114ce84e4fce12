"""The hard tasks' solutions use no search word or id that only their author could know."""

import re
from types import SimpleNamespace

import pytest

from pytest_claw.task.code import scripted_agents
from scripts.list_tasks import shipped_tasks

# Arguments that select records, beside `query` and the ids.
FILTERS = re.compile(
    r"\w+_id|author|owner|assignee|person|vendor|company|channel|department|period"
)


def texts(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return {text for entry in value for text in texts(entry)}
    return {value.casefold()} if isinstance(value, str) else set()


def is_known(argument, term, seen):
    """Whether the texts seen so far give the term.

    Almost any word occurs somewhere in prose. So a query must be a whole field, such as a name,
    unless it has the digit or the @ of an id or an address.
    """
    term = term.strip('"').casefold()
    if term in seen:
        return True
    if argument == "query" and not re.search(r"[\d@]", term):
        return False
    whole = re.compile(rf"(?<![a-z\d]){re.escape(term)}(?![a-z\d])")
    return any(map(whole.search, seen))


def follower(env):
    """Runs the solution, and fails if it used a term that it could not have known."""
    seen, unknown = texts(env.prompt), []

    def call(tool, /, **args):
        for name, term in args.items():
            if (name == "query" or FILTERS.fullmatch(name)) and not is_known(name, term, seen):
                unknown.append(f"{tool}({name}={term!r})")
        reply = env.call(tool, **args)
        seen.update(texts(reply))
        return reply

    def ask(text):
        reply = env.ask(text)
        seen.update(texts(reply))
        return reply

    shown = {name: getattr(env, name) for name in ("prompt", "today", "turn", "session")}
    watched = SimpleNamespace(call=call, ask=ask, **shown)
    scripted_agents(env._runtime.task.folder)["solve"](watched)
    assert not unknown, unknown
    return "Done."


@pytest.mark.parametrize(
    ("argument", "term", "known"),
    [
        ("query", '"Ada Brandt"', True),
        ("query", "PO-71", True),
        ("query", "cfo@example.com", True),
        ("channel", "finance", True),
        ("query", "two thirds", False),
        ("query", "PO-7", False),
        ("document_id", "DOC-2", False),
    ],
)
def test_a_term_is_known_as_a_name_or_an_id_and_not_as_a_mere_word(argument, term, known):
    reply = [
        {"name": "Ada Brandt", "text": "Two thirds of PO-71: ask cfo@example.com in #finance."}
    ]
    assert is_known(argument, term, texts(reply)) == known


def test_each_term_of_a_solution_comes_from_the_prompt_or_an_earlier_result(project):
    folders = [task.folder for task in shipped_tasks() if task.category == "hard"]
    agent = f"--claw-agent={__name__}:follower"
    run = project.run(*folders, agent, "--claw-trials=1", "--claw-judge=fixed:1")
    assert len(run.results) == len(folders), run.output
    ran = [result for result in run.results if result["status"] != "skipped"]
    assert {result["stop_reason"] for result in ran} == {"finished"}, run.output
