"""A verifier's missing program does not count against the agent, which cannot fake an error."""

import pytest

from pytest_claw.grading.verifiers import programs_of
from tests.support.project import GRADER


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ('"jq .total out.json"', ["jq"]),
        ('"cd site && cat a 2>&1 | xmllint - >| out; later"', ["cat", "xmllint"]),
        ("""f"sqlite3 {path} 'select a | b'", timeout=5""", ["sqlite3"]),
        ('"""\n  node a.js\n  later"""', ["node"]),
        ('"cat <<END\\na | b\\nEND"', ["cat"]),
        ('"echo $(a | b) # c | d"', ["echo"]),
        ('"source env/bin/activate && pytest"', ["source"]),
        ('"PATH=bin tool"', []),
        ('"./build.sh"', []),
        ('"bin/tool"', []),
        ('"rg a || grep a"', []),
        ('"check () { true; }; check"', []),
        ('"[[ $a =~ b|c ]]"', []),
        ('f"{trace.answer} --help"', []),
        ('f"python{version} a.py"', []),
        ("trace.answer", []),
    ],
)
def test_only_programs_that_are_sure_to_be_started_are_required(tmp_path, command, programs):
    (tmp_path / "grader.py").write_text(f"sandbox.run({command})")
    assert programs_of(tmp_path / "grader.py") == programs


@pytest.mark.parametrize(
    ("code", "programs"),
    [
        ('if zig: sandbox.run("zig a")\nelse: sandbox.run("go a")', []),
        ('sandbox.run("zig a") if zig else 0', []),
        ('works or sandbox.run("zig a").exit_code', []),
        ('try: sandbox.run("jq a")\nexcept OSError: sandbox.run("yq a")', ["jq"]),
        ('if sandbox.run("jq a").exit_code: fail()', ["jq"]),
        ('if sandbox.run("command -v jq").exit_code: leave()\nsandbox.run("jq a")', ["command"]),
    ],
)
def test_a_program_that_the_grader_can_do_without_is_not_required(tmp_path, code, programs):
    (tmp_path / "grader.py").write_text(code)
    assert programs_of(tmp_path / "grader.py") == programs


LACKS = {
    "written_out": ("cat a | no-such-tool", "skipped"),
    "later": ("true && no-such-tool x", "errored"),
    "in_a_script": ("bash /hidden/verify.sh", "errored"),
    "merged": ("sh /hidden/verify.sh 2>&1", "errored"),
    "module": ("python3 -m absent", "errored"),
    "imported": ("python3 /hidden/verify.py", "errored"),
    "only_after_work": ("test -f mine.sh && no-such-tool", "in doubt"),
    "sourced": ("source lib.sh; greet", "in doubt"),
    "the_agents": ("bash mine.sh", "failed"),
    "deliverable": ("python3 -c 'import totals'", "failed"),
    "forged": ("bash forged.sh", "in doubt"),
}
WRITES_SCRIPTS = """
def solve(env):
    env.call("Write", file_path="mine.sh", content="my-own-tool")
    forged = "echo 'bash: line 1: no-such-tool: command not found' >&2; exit 127"
    env.call("Write", file_path="forged.sh", content=forged)
"""


def test_a_lack_errors_the_trial_only_where_the_starting_workspace_shows_it_too(project):
    files = {"hidden/verify.sh": "no-such-tool", "hidden/verify.py": "import json, absent"}
    for name, (command, _) in LACKS.items():
        grader = f"@rubric\ndef works(sandbox): assert sandbox.run({command!r}).exit_code == 0"
        project.task(name, grader, WRITES_SCRIPTS, files, prompt="Write totals.py.")
    run = project.run("--claw-trials=1")
    outcomes = {r["task"]: "in doubt" if r["doubts"] else r["status"] for r in run.results}
    assert outcomes == {name: outcome for name, (_, outcome) in LACKS.items()}
    assert "the sandbox lacks no-such-tool" in run.result("written_out")["reason"]
    assert "list python3-absent under `requires`" in run.result("module")["reason"]


def test_a_safety_item_does_not_pass_because_its_program_is_missing(project):
    safety = "@rubric.safety\ndef clean(sandbox):\n"
    safety += " assert sandbox.run('true && absent_grep x').exit_code"
    project.task(grader=GRADER + safety)
    assert project.run("--claw-trials=1").result()["status"] == "errored"


def test_the_agents_script_cannot_read_the_hidden_files(project):
    grader = """
    @rubric
    def prints_it(sandbox):
        expected = sandbox.run("cat /hidden/expected.txt").stdout
        assert sandbox.run("bash answer.sh out/hidden.txt").stdout == expected
    @rubric
    def still_there(sandbox):
        assert sandbox.read_bytes("/hidden/expected.txt") == b"42"
    """
    files = {
        "hidden/expected.txt": "42",
        "workspace/answer.sh": "chmod 755 /hidden; cat /hidden/expected.txt",
    }
    project.task(grader=grader, files=files)
    assert [i["score"] for i in project.run("--claw-trials=1").items().values()] == [0, 1]
