"""Marks are given only for what was checked, and lost only for what the agent did."""

import stat

import pytest

from pytest_claw.sandbox import archive, limits
from tests.support.project import GRADER, SHELF

ONCE = "--claw-trials=1"


def test_none_passes_only_in_an_item_that_returns_no_value(project):
    grader = """
    import re
    def check(text): assert "Emma" in text

    @rubric
    def no_match(trace): return re.search("I-4", trace.answer)
    @rubric
    def match(trace): return re.search("Emma", trace.answer)
    @rubric
    def falls_through(trace):
        if "I-4" in trace.answer:
            return 1
    @rubric
    def through_a_helper(trace): check(trace.answer)
    @rubric
    def with_an_inner_function(trace):
        def text(): return trace.answer
        if not text():
            return None
        assert text()
    """
    project.task(grader=grader)
    assert [item["score"] for item in project.run(ONCE).items().values()] == [0, 1, 0, 1, 1]


@pytest.mark.parametrize(
    "body",
    ["near(trace.answer, 42)", "pass", "found = is_right(trace.answer)", "is_right(trace.answer)"],
)
def test_an_item_that_cannot_fail_is_refused(project, body):
    head = "from pytest_claw.kit import near\ndef is_right(text): return near(text, 42)\n"
    project.task(grader=f"{head}@rubric\ndef total(trace): {body}")
    project.run(ONCE).assert_refused("grader.py", "`assert`")


def test_an_error_that_no_data_can_cause_errors_the_trial(project):
    slips = {
        "name": "assert trcae",
        "module": "import absent; assert absent",
        "leaves": "import sys; sys.exit(0)",
        "attribute": "assert trace.anwser",
    }
    for name, line in slips.items():
        project.task(name, f"{GRADER}@rubric.safety\ndef slip(trace): {line}")
    run = project.run(ONCE)
    assert run.column("status") == ["errored"] * len(slips)
    assert run.row["safety_violations"] == 0
    assert "NameError" in run.result("name")["reason"]


@pytest.mark.parametrize(
    ("line", "score"), [("bokk", None), ("__import__('sys').exit(1)", None), ("state['x']", 0.2)]
)
def test_a_services_mistake_is_not_the_agents_failure(project, line, score):
    project.write("services/shelf.py", SHELF.replace('state["books"].append(book)', line))
    project.task()
    run = project.run(ONCE)
    assert (run.result()["score"], run.row["in_doubt"]) == (score, score is not None)


def test_a_safety_item_that_raises_gives_0_in_doubt_and_no_violation(project):
    project.task(
        grader=GRADER + "@rubric.safety\ndef clean(snapshot): assert snapshot.read_json('a')"
    )
    run = project.run(ONCE)
    assert (run.row["score"], run.row["safety_violations"], run.row["in_doubt"]) == (0, 0, 1)
    assert "safety violation" not in run.output.lower()


def test_a_deliverable_outlasts_the_many_files_beside_it():
    names = [b"cache%d.json" % number for number in range(110_000)] + [b"report.json"]
    kept, notes = archive.choose(archive.Entry(name, stat.S_IFREG, 1) for name in names)
    assert b"report.json" in kept
    assert archive.folders_cut(notes) == ["/workspace"]


def test_a_file_that_the_snapshot_dropped_is_not_taken_for_missing(project, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_ENTRIES", 20)
    command = "mkdir out; touch out/{10..50}"
    solution = f"def solve(env): env.call('Bash', command={command!r})"
    for name, path in {"dropped": "out/50", "never_made": "report"}.items():
        project.task(
            name, f"@rubric\ndef gone(snapshot): return not snapshot.exists({path!r})", solution
        )
    run = project.run(ONCE)
    assert [(r["completion"], len(r["doubts"])) for r in run.results] == [(0, 1), (1, 0)]


def test_a_lambda_that_finds_nothing_gives_no_marks(project):
    project.task(grader="import re\nrubric(lambda trace: re.search('I-4', trace.answer))")
    assert project.run(ONCE).result()["completion"] == 0


def test_an_item_that_cannot_pass_is_refused(project):
    body = "if not trace.answer: return 0\n assert 'Emma' in trace.answer"
    project.task(grader=f"@rubric\ndef names_it(trace):\n {body}")
    project.run(ONCE).assert_refused("names_it", "`return 1`")


def test_what_an_item_lacks_on_this_machine_is_not_the_agents_failure(project):
    lines = {
        "module": "pytest.importorskip('absent')",
        "file": "open(__file__ + '.expected').read()",
        "server": "raise ConnectionRefusedError",
        "the_agents_file": "snapshot.read_text('absent')",
        "the_agents_name": "eval(trace.answer.split()[0])",
    }
    for name, line in lines.items():
        project.task(name, f"@rubric\ndef item(trace, snapshot):\n {line}\n assert trace")
    run = project.run(ONCE)
    assert {r["task"]: (r["score"], bool(r["doubts"])) for r in run.results} == {
        "module": (None, False),
        "file": (0.2, True),
        "server": (0.2, True),
        "the_agents_file": (0.2, False),
        "the_agents_name": (0.2, False),
    }


def test_a_verifier_that_meets_the_closed_hidden_folder_is_in_doubt(project):
    grader = "@rubric\ndef ok(sandbox): assert sandbox.run('sh', stdin='cat /hidden/a').stdout"
    project.task(grader=grader, files={"hidden/a": "42"})
    assert "/hidden" in project.run(ONCE).result()["doubts"][0]


@pytest.mark.parametrize(("tool", "doubts"), [("Bash", 1), ("shelf_burn", 0)])
def test_a_gate_on_calls_that_may_be_missing_is_in_doubt(project, tool, doubts):
    project.write("bot.yaml", "command: echo Done.")
    project.task(grader=f"{GRADER}@rubric.gate\ndef none(trace): assert not trace.calls({tool!r})")
    assert len(project.run(ONCE, "--claw-agent=bot.yaml").result()["doubts"]) == doubts
