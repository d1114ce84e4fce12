"""Screening's decisions. Checks and trials are scripted here, and real in test_candidates.py."""

import json
import random
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

from pytest_claw.release.candidates import confinement, pilots
from pytest_claw.release.candidates.candidate import Candidate, read_candidates
from pytest_claw.release.candidates.leak_run import leaks
from pytest_claw.release.candidates.pilots import PilotTrial
from pytest_claw.release.candidates.verdicts import chance_of_gap, rank_pilots, verdict
from pytest_claw.release.signals_folder import SignalsFolder
from tests.support.fake_model import FakeModel, say

SNAPSHOT = SignalsFolder(Path("snap"))
PILOTS = ["strong", "middle", "weak"]
PAY, DOOR = "charge-invoice-refund", "locked-login-password"


def trials(marks, names=PILOTS):
    """Each mark is a trial: + passed, a letter missed that item, ! crashed an item, ? errored."""
    kinds = {"+": ("passed", 1, None, [], []), "?": ("errored", None, "why", [], [])}
    return [
        PilotTrial(name, n, *kinds.get(mark, ("failed", 0, None, [mark], ["x"] * (mark == "!"))))
        for name, own in zip(names, marks.split(), strict=True)
        for n, mark in enumerate(own)
    ]


@pytest.mark.parametrize(
    ("marks", "expected", "close"),
    [
        ("+++ aaa aaa", "kept", False),
        ("+++ +++ aaa", "kept", False),
        ("aaa aaa +++", "inverted", False),
        ("+++ ++a +++", "non-discriminating", True),
        ("+++ +++ +++", "non-discriminating", False),
        ("aaa bbb aaa", "hard", False),
        ("aaa aaa aaa", "ambiguous", False),
        ("++a +aa aaa", "brittle", True),
        ("+++ aaa aa!", "brittle", False),
        ("+++ aaa aa?", "brittle", False),
    ],
)
def test_verdicts(marks, expected, close):
    found = verdict(trials(marks), PILOTS, 1)
    assert (found.name, found.close) == (expected, close)


def test_the_chance_of_a_gap_equals_counting():
    tables = [(sum(b[:3]), sum(b[3:6]), sum(b[6:])) for b in product((0, 1), repeat=9)]
    for passes in set(tables):
        squares = [sum(n * n for n in table) for table in tables if sum(table) == sum(passes)]
        uneven = sum(each >= sum(n * n for n in passes) for each in squares)
        assert chance_of_gap(passes, 3) == pytest.approx(uneven / len(squares))


def share_kept(rates, tasks=400):
    rng, names, kept = random.Random(0), list("abcde"[: len(rates)]), 0
    for _ in range(tasks):
        seen = []
        for rounds in (1, 2, 3):
            marks = ("".join(rng.choices("+x", [p, 1 - p], k=3)) for p in rates)
            seen += trials(" ".join(marks), names)
            if not (found := verdict(seen, names, rounds)).close:
                break
        kept += found.name == "kept"
    return kept / tasks


@pytest.mark.parametrize("rates", [[0.85] * 3, [0.5] * 3, [0.5] * 2, [0.3] * 4])
def test_equal_pilots_rarely_keep_a_task(rates):
    assert share_kept(rates) <= 0.1


def test_unequal_pilots_mostly_keep_it():
    assert share_kept([0.9, 0.6, 0.2]) > 0.7


def test_pilots_rank_by_their_results_once_there_are_some():
    backwards = trials("aaa aaa +++")
    assert rank_pilots(PILOTS, [backwards]) == PILOTS
    assert rank_pilots(PILOTS, [backwards] * 3)[0] == "weak"


@pytest.mark.parametrize(
    ("path", "content", "leaked"),
    [
        ("expected_out.json", "[]", True),
        ("notes/old.txt", "Result:\n  north, 12\n  south, 30\n", True),
        ("sales.csv", "south,30\nnorth,12\n", False),
        ("log.txt", "north,12 south,30 " + "and much else " * 9, False),
        ("unexpected_errors.log", "none", False),
    ],
)
def test_leaks(path, content, leaked):
    results = {"out.csv": b"north,12\r\nsouth,30", "answer": b""}
    found = leaks({path: content.encode()}, results, is_input=lambda path, result: False)
    assert bool(list(found)) == leaked


def files(prompt, family=PAY):
    return {
        "task.yaml": f"prompt: {prompt}\nfamily: {family}\n",
        "grader.py": "",
        "solution.py": "def solve(env): ...\ndef wrong_x(env): ...\n",
    }


class Screening:
    """`marks` has each candidate's rounds of trials. The last one repeats."""

    def __init__(self, release):
        self.release, self.marks, self.rounds = release, {}, Counter()

    def add(self, name, *marks, prompt=None, family=PAY):
        self.marks[name] = marks
        Candidate(name, files=files(prompt or f"Refund {name}", family)).save(SNAPSHOT)

    def run_round(self, names, candidate, box, snapshot, turn):
        self.rounds[candidate.name] += 1
        return trials(self.marks[candidate.name][:turn][-1], names)

    def answer(self, request):
        return self.reply(request)

    def records(self, judge="fixed:1"):
        panel = ",".join(f"{name}@{self.url}" for name in PILOTS)
        options = (f"--pilot={panel}", f"--claw-judge={judge}")
        return self.release.json("screen", "snap", *options)["candidates"]

    def verdicts(self, *judge):
        return {name: record["verdict"] for name, record in self.records(*judge).items()}


@pytest.fixture
def screening(release, word_vectors, monkeypatch):
    topics = ("invoice refund charge", "password login locked")
    rows = [f"{topic} x{n}" for topic in topics for n in range(8)]
    Path("in.csv").write_text("\n".join(["text", *rows]))
    release.text("collect", "in.csv", "--out=snap", "--date=2026-05-01")
    release.text("cluster", "snap", "--families=2")
    made = Screening(release)
    box = confinement.Confinement
    monkeypatch.setattr(box, "__init__", lambda self, _: setattr(self, "_services", {}))
    monkeypatch.setattr(box, "problems", lambda self, found: [] if found.files else ["Write it."])
    monkeypatch.setattr(
        pilots.Panel, "run", lambda panel, *rest: made.run_round(panel.labels, *rest)
    )
    with FakeModel(made.answer) as model:
        made.url, made.requests = model.url, model.requests
        yield made


def test_only_close_candidates_get_more_trials(screening, release):
    screening.add("clear", "+++ +++ aaa")
    screening.add("wrong_key", "aaa aaa +++")
    screening.add("noise", "+++ ++a +++", "+++ +++ +++")
    screening.add("real", "+++ ++a +aa", "+++ +++ aaa")
    assert screening.verdicts() == {
        "clear": "kept",
        "noise": "non-discriminating",
        "real": "kept",
        "wrong_key": "inverted",
    }
    assert screening.rounds == {"clear": 1, "wrong_key": 1, "noise": 2, "real": 2}
    assert release.json("select", "snap/pilot.csv", "--size=2")["tasks"] == ["clear", "real"]


def test_of_ten_copies_the_one_in_the_right_family_stays(screening):
    for number in range(10):
        family = DOOR if number == 6 else f"{PAY}{number or ''}"
        screening.add(f"c{number}", "+++ aaa aaa", prompt="Reset my password", family=family)
    verdicts = screening.verdicts()
    assert verdicts.pop("c6") == "kept"
    assert set(verdicts.values()) == {"duplicate"}
    assert list(screening.rounds) == ["c6"]


def test_near_duplicates_and_misfits_are_named(screening):
    prompt = "Refund each invoice whose charge was doubled last week for"
    screening.add("a", "+++ aaa aaa", prompt=f"{prompt} Ann")
    screening.add("b", "+++ aaa aaa", prompt=f"{prompt} Bob")
    screening.add("c", "+++ aaa aaa", prompt="My login is locked")
    assert {name: record["notes"] for name, record in screening.records().items()} == {
        "a": ["Its prompt is nearly that of b."],
        "b": ["Its prompt is nearly that of a."],
        "c": [f"It fits the family {DOOR} better than its own."],
    }


def test_the_judge_tells_hard_from_ambiguous_and_must_quote_the_cue(screening, release):
    def reply(request):
        prompt = json.loads(request["messages"][1]["content"])["visible"]["prompt"]
        cue = "Nothing says so at all." if "invented" in prompt else prompt
        return say(json.dumps({"reason": "So.", "cues": [cue], "fair": "unfair" not in prompt}))

    screening.reply = reply
    for name in ("a_fair_one", "an_unfair_one", "an_invented_cue"):
        screening.add(name, "aaa aaa aaa")
    assert set(screening.verdicts().values()) == {"ambiguous"}
    for _ in range(2):
        assert screening.verdicts(f"judge@{screening.url}") == {
            "a_fair_one": "hard",
            "an_invented_cue": "ambiguous",
            "an_unfair_one": "ambiguous",
        }
    assert len(screening.requests) == 3
    release.text("accept", "snap", "a_fair_one")


def test_hard_candidates_are_at_most_a_quarter(screening):
    for number in range(6):
        screening.add(f"easy{number}", "+++ aaa aaa")
        screening.add(f"hard{number}", "aab bbb aaa")
    assert Counter(screening.verdicts().values()) == {"kept": 6, "hard": 2, "surplus": 4}


def test_expand_tops_up_the_families_that_fall_short(screening, release):
    def reply(request):
        name = json.loads(request["messages"][1]["content"])["name"]
        screening.marks[name] = ["+++ +++ +++" if name.endswith("word_260501_1") else "+++ aaa aaa"]
        written = [{"path": path, "content": text} for path, text in files(name).items()]
        return say(json.dumps({"files": written}))

    screening.reply = reply
    release.text("weigh", "snap")
    shares = ("--weights=snap/weights.csv", "--tolerance=0")
    choosing = ("select", "snap/pilot.csv", "--size=4", *shares)
    expanding = ("expand", "snap", f"--claw-model=m@{screening.url}", "--count=4")
    release.text(*expanding)
    screening.add("spare", "+++ aaa aaa")
    screening.verdicts()
    assert "tops up" in release.refusal(*choosing)
    for _ in range(2):
        assert release.json(*expanding)["dropped"] == ["locked_login_password_260501_1"]
    assert "Every pilot passes" in screening.requests[-1]["messages"][1]["content"]
    assert len(screening.requests) == 5
    assert "locked_login_password_260501_3" in read_candidates(SNAPSHOT)
    screening.verdicts()
    assert len(release.json(*choosing)["tasks"]) == 4


def test_too_few_trials_to_keep_anything_are_refused_before_they_are_paid_for(screening, release):
    screening.add("clear", "+ + a")
    panel = ",".join(f"{name}@{screening.url}" for name in PILOTS)
    options = (f"--pilot={panel}", "--claw-judge=fixed:1", "--claw-trials=1")
    assert "--claw-trials=2" in release.refusal("screen", "snap", *options)
    assert not screening.rounds
