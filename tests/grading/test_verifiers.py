"""A verifier's missing program does not count against the agent, which cannot fake an error."""

import pytest

from pytest_claw.grading.verifiers import programs_of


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


def test_a_missing_program_skips_or_flags_and_an_agent_cannot_cause_an_error(project):
    commands = {
        "written_out": "cat a | no-such-tool",
        "in_a_script": "bash /hidden/verify.sh",
        "the_agents": "bash mine.sh",
        "forged": "bash forged.sh",
    }
    files = {
        "hidden/verify.sh": "no-such-tool",
        "workspace/mine.sh": "no-such-tool",
        "workspace/forged.sh": "echo 'bash: line 1: no-such-tool: command not found' >&2; exit 127",
    }
    for name, command in commands.items():
        grader = f"@rubric\ndef works(sandbox): assert sandbox.run({command!r}).exit_code == 0"
        project.task(name, grader, files=files)
    run = project.run("--claw-trials=1")
    assert {r["task"]: (r["status"], len(r["flags"])) for r in run.results} == {
        "written_out": ("skipped", 0),
        "in_a_script": ("failed", 1),
        "the_agents": ("failed", 0),
        "forged": ("failed", 1),
    }
    assert "the sandbox lacks no-such-tool" in run.result("written_out")["reason"]
    assert "did not find no-such-tool" in run.output.partition("Flagged:")[2]
