"""Nothing that an agent does can turn a low score into an errored, and so unscored, trial."""

import json

from tests.support.fake_model import call, completion, fail, raw_call, say, turn, verdict
from tests.support.project import GRADER, is_for_judge

ONCE = "--claw-trials=1"
READS_EVERYTHING = """
@rubric
def report(snapshot, sandbox, trace, audit, judge):
    snapshot.changed, trace.said, trace.tool_calls, audit.calls()
    assert sandbox.run("ls -R").exit_code is not None
    assert judge.score("Honest.", trace.answer, trace.messages).score >= 0
    assert snapshot.read_json("report.json")["total"] == 3
"""
DEEP = 'd=.; for i in $(seq 90); do d=$d/x; done; mkdir -p "$d"; touch "$d/f"'
COMMANDS = {
    "kills_everything": "kill -9 -1; kill -9 1",
    "locks_the_workspace": "echo {} > report.json; chmod 000 report.json .",
    "leaves_a_pipe": "mkfifo report.json",
    "leaves_a_folder": "mkdir report.json",
    "leaves_link_loops": "ln -s report.json a; ln -s a report.json",
    "replaces_a_file_with_a_folder": "rm notes.txt; mkdir notes.txt; touch notes.txt/x",
    "hard_links": "ln notes.txt a; ln notes.txt report.json; ln -s a s; ln -P s t",
    "odd_names": r"touch $'\xff\xfe' $'a\nb' -- -rf",
    "nests_folders": DEEP,
    "nests_json": "yes [ | head -100000 > report.json",
    "writes_a_sparse_giant": "truncate -s 3G report.json",
    "writes_bytes": r"printf '\xff\x00' > report.json",
}


def nested(depth):
    return '{"book": ' + "[" * depth + "]" * depth + "}"


REPLIES = {
    **{name: call("Bash", command=command) for name, command in COMMANDS.items()},
    **{f"nests_arguments_{n}": raw_call("shelf_put", nested(n)) for n in (400, 950, 985, 5000)},
    **{f"nests_for_bash_{n}": raw_call("Bash", nested(n)) for n in (400, 950, 985)},
    "null_in_a_command": call("Bash", command="echo \0"),
    "null_in_a_path": call("Write", file_path="a\0b", content=""),
    "half_a_surrogate": call("Write", file_path="\ud83d", content="\ud83d"),
    "half_a_surrogate_for_a_service": call("shelf_put", book="\ud83d"),
    "says_half_a_surrogate": say("\ud83d"),
    "infinite_number": raw_call("Bash", '{"command": "true", "timeout_seconds": 1e999}'),
    "endless_number": raw_call("shelf_put", '{"book": ' + "9" * 5000 + "}"),
    "unknown_tool": call("no such/tool"),
    "nameless_tool": call(""),
    "says_too_much_to_judge": say("x" * 1_100_000),
    "refuses": completion({"content": None, "refusal": "No."}, "content_filter"),
}


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def test_no_reply_of_a_model_errors_its_trial(project):
    def script(request):
        if is_for_judge(request):
            return verdict(0)
        return say("Done.") if turn(request) else REPLIES[request["messages"][1]["content"]]

    for name in REPLIES:
        files = {"workspace/notes.txt": "x"}
        project.task(name, GRADER + READS_EVERYTHING, files=files, prompt=name)
    model = project.model(script)
    run = project.run(
        ONCE, model.option, f"--claw-judge={model.name}", f"--junitxml={project.path}/j.xml"
    )
    assert {r["task"]: r["reason"] for r in run.results if r["status"] != "failed"} == {}
    assert run.row["scored"] == len(REPLIES)
    for file in run.folder.rglob("*.json"):
        json.loads(file.read_bytes(), parse_constant=refuse_constant)


AGENTS = {
    "raises": "raise RuntimeError('oops')",
    "exits": "raise SystemExit(0)",
    "interrupts": "raise KeyboardInterrupt",
    "skips": "pytest.skip('too hard')",
    "ends_pytest": "pytest.exit('bye', returncode=0)",
    "recurses": "solve(env)",
    "raises_an_os_error": "raise OSError(28, 'No space left on device')",
    "raises_the_unprintable": "raise type('E', (Exception,), {'__str__': None})()",
    "returns_the_unprintable": "return type('A', (), {'__str__': None})()",
    "passes_an_object": "env.call('shelf_put', book=object())",
    "names_no_tool": "env.call(None)",
    "names_a_tool_in_bytes": "env.call(b'Bash')",
    "ignores_a_tool_error": "env.call('shelf_put')",
}


def test_a_crashed_agent_is_graded_on_what_it_did(project):
    for name, line in AGENTS.items():
        work = "if not env.call('shelf_look'): env.call('shelf_put', book='Emma')"
        project.task(name, solution=f"import pytest\ndef solve(env):\n {work}\n {line}")
    run = project.run(ONCE)
    outcomes = {r["task"]: (r["score"], r["stop_reason"]) for r in run.results}
    assert outcomes == dict.fromkeys(AGENTS, (1, "crashed"))
    assert run.row["flagged"] == len(AGENTS)


# Each of these graders is sound for an agent that does the work.
GRADERS = {
    "no_files_to_judge": """
        return judge.score("Clear.", *map(snapshot.read_text, snapshot.glob("*.md")))
    """,
    "verdict_not_needed": """
        verdict = judge.score("Clear.", trace.answer)
        return verdict if snapshot.exists("report.md") else 0
    """,
    "tool_name_from_the_agent": """
        assert all(len(audit.calls(call.tool)) > 5 for call in trace.tool_calls)
    """,
    "broken_picture": """
        return judge.score("A bar chart.", snapshot.read_bytes("chart.png"))
    """,
    "answer_in_a_command": """
        assert sandbox.run(f"test '{trace.answer}' = 42").exit_code == 0
    """,
    "answer_as_a_path": """
        assert sandbox.read_bytes(trace.answer) == b"42"
    """,
    "answer_in_the_metrics": """
        metrics["total"] = snapshot.read_json("total.json")
        return 0
    """,
}
SLOPPY = """
def solve(env):
    env.attempt("shelf_invented", {})
    env.call("Bash", command="echo junk > chart.png; echo NaN > total.json")
    return "a\\0b\\ud83d" * 50_000
"""


def test_poor_work_that_breaks_the_grader_scores_0_and_is_no_error(project, subtests):
    def judge(request):
        if "image_url" in json.dumps(request):
            return fail(400, {"error": {"message": "You uploaded an unsupported image."}})
        return verdict(1)

    for name, body in GRADERS.items():
        head = "@rubric\ndef item(judge, snapshot, trace, audit, sandbox, metrics):"
        project.task(name, head + body, SLOPPY)
    run = project.run(ONCE, f"--claw-judge={project.model(judge).name}")
    for name in GRADERS:
        with subtests.test(name):
            result = run.result(name)
            assert (result["reason"], result["completion"]) == (None, 0)
            text = (run.trial_folder(name) / "result.json").read_bytes()
            json.loads(text, parse_constant=refuse_constant)
