import hashlib
import json
from dataclasses import replace
from datetime import date
from random import Random

import pytest

from pytest_claw.kit import Filler, drawn, filler

FILLER = Filler(
    date(2026, 4, 3),
    days=4,
    mail=[("{who}", "Crates", "There are {n}."), ("bank@bank.example", "Hours", "We open at {n}.")],
    chat=[("{who}", "ops", "Who has key {n}?", "lee", "I do."), ("lee", "@{who}", "Hello.")],
)
TOPICS = [{"who": "ava"}, {"who": "tom"}]


def test_the_mail_that_matters_looks_like_the_filler():
    deciding = {"date": "2026-04-06 12:00", "sender": "mia", "subject": "Stop", "body": "Hold it."}
    mail = FILLER.among_mail(Random(0), "me@example.com", [deciding], TOPICS)["messages"]
    assert [m["id"] for m in mail] == [f"M-{n}" for n in range(1, 322)]
    assert [m["date"] for m in mail] == sorted(m["date"] for m in mail)
    assert {m["date"][:10] for m in mail} == {"2026-04-03", "2026-04-06"}
    senders = {"ava@example.com", "tom@example.com", "mia@example.com", "bank@bank.example"}
    assert {m["sender"] for m in mail} == senders
    [body] = [m["body"] for m in mail if m["subject"] == "Stop"]
    assert " Hold it. " in body[60:]
    assert deciding["body"] == "Hold it."


def test_a_task_chooses_how_much_filler_it_has():
    few = replace(FILLER, mails=3, posts=2)
    assert len(few.among_mail(Random(0), "me@example.com", [], TOPICS)["messages"]) == 3
    assert sum(not m["thread"] for m in few.among_chat(Random(0), [], TOPICS)) == 2


def test_replies_keep_their_threads_under_the_new_ids():
    post = {"time": "2026-04-06 12:00", "author": "mia", "channel": "ops"}
    deciding = [post | {"id": "ask", "text": "Pay?"}, post | {"thread": "ask", "text": "No."}]
    chat = FILLER.among_chat(Random(0), deciding, TOPICS)
    texts = {m["id"]: m["text"] for m in chat}
    threads = {(texts[m["thread"]][:4], m["text"]) for m in chat if m["thread"]}
    assert threads == {("Pay?", "No."), ("Who ", "I do.")}
    assert {m["to"] for m in chat if "channel" not in m} == {"ava", "tom"}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_seed_always_gives_the_same_messages(language):
    # Frozen releases import the kit and hash only their own files, so they depend on these values.
    # Never update them: give new behaviour a new name or an option.
    rng, source = Random(0), replace(FILLER, language=language)
    when = "2026-04-06 12:00"
    mail = {"date": when, "sender": "mia", "subject": "Stop", "body": "Hold it."}
    post = {"id": "ask", "time": when, "author": "mia", "channel": "ops", "text": "Pay?"}
    made = [
        list(drawn(rng, source.mail, TOPICS, 50)),
        source.workdays,
        source.moment(rng),
        source.among_mail(rng, "me@example.com", [mail], TOPICS),
        source.among_chat(rng, [post, post | {"id": "reply", "thread": "ask"}], TOPICS),
        rng.random(),  # A generator goes on drawing from where the kit left off.
    ]
    digest = hashlib.sha256(json.dumps(made).encode()).hexdigest()[:16]
    assert digest == {"en": "ca99c8cd7504ca6a", "zh": "f6e1febcacbc5b40"}[language]


def test_a_run_is_not_reopened_when_the_kit_gives_other_data(project, monkeypatch):
    generator = """
        from datetime import date
        from pytest_claw.kit import Filler

        def generate(rng):
            filler = Filler(date(2026, 4, 1), days=9, mail=[("ava", "Crates", "{n} came.")])
            return {"data/mail.json": filler.among_mail(rng, "me@example.com", [], [{}])}
    """
    project.task(
        grader="@rubric\ndef answers(trace):\n    assert trace.answer",
        solution="def solve(env):\n    return 'Done.'",
        files={"generate.py": generator},
        services={"mail": "data/mail.json"},
    )
    run = project.run("--claw-trials=1")
    assert project.run(run.resume).row["score"] == 1
    monkeypatch.setitem(filler._SMALL_TALK, "en", ["Hello.", "Well.", "Goodbye."])
    for option in (run.resume, run.regrade):
        project.run(option).assert_refused("its prompt, workspace or data changed")
