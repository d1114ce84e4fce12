"""A verifier whose program is missing is not the agent's fault, and no way out for it either."""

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
