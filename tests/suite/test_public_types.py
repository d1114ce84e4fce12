"""What `pytest_claw` exports, at run time and to a type checker."""

import re
import subprocess
import sys

import pytest

import pytest_claw
from scripts.list_tasks import ROOT

MISTAKES = """\
from pytest_claw import Servce
from pytest_claw import Sandbox, Trace

def item(trace: Trace, sandbox: Sandbox) -> None:
    reveal_type(trace.answer)
    reveal_type(trace.calls()[0].status)
    reveal_type(sandbox.run("true").stdout)
    trace.anwser
"""


@pytest.fixture(scope="module")
def mypy_output(tmp_path_factory):
    """One strict run, over the mistakes, every public name and the templates."""
    pytest.importorskip("mypy")
    folder = tmp_path_factory.mktemp("typed")
    (folder / "mistakes.py").write_text(MISTAKES)
    (folder / "names.py").write_text(f"from pytest_claw import {', '.join(pytest_claw.__all__)}\n")
    templates = ROOT / "pytest_claw/cli/templates"
    for file in [*templates.glob("*/grader.py.*"), *templates.glob("*/solution.py.*")]:
        (folder / f"{file.parent.name}_{file.stem}".replace("-", "_")).write_text(file.read_text())
    # From the root, mypy uses the project's settings and cache. Another option would void that.
    command = [sys.executable, "-m", "mypy", *folder.iterdir()]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout


def test_mypy_rejects_a_misspelt_import(mypy_output):
    assert 'Module "pytest_claw" has no attribute "Servce"' in mypy_output


def test_mypy_knows_the_fixtures_members(mypy_output):
    revealed = re.findall(r'Revealed type is "(?:builtins\.)?(.*)"', mypy_output)
    assert revealed == ["str", "int", "str"]
    assert '"Trace" has no attribute "anwser"' in mypy_output


def test_the_templates_and_public_names_pass_mypy(mypy_output):
    assert re.findall(r"(\w+)\.py:\d+: error", mypy_output) == ["mistakes"] * 2, mypy_output


def test_a_misspelt_import_fails_at_run_time():
    with pytest.raises(ImportError, match="Servce"):
        from pytest_claw import Servce  # noqa: F401


def test_each_fixture_is_of_its_exported_type(project):
    grader = """
    import pytest_claw

    @rubric
    def types(audit, dialogue, judge, media, sandbox, services, snapshot, task, trace):
        for name, value in dict(locals()).items():
            assert isinstance(value, getattr(pytest_claw, name.title())), name
        assert isinstance(audit.calls()[0], pytest_claw.Call)
    """
    project.task(grader=grader, user={"persona": "A reader.", "facts": ["Emma is a novel."]})
    run = project.run("--claw-trials=1")
    assert run.column("score") == [1], run.output


def test_every_public_name_loads():
    assert sorted(pytest_claw._MODULES) == sorted(pytest_claw.__all__)
    assert all(callable(getattr(pytest_claw, name)) for name in pytest_claw.__all__)
