import hashlib
import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from pytest_claw.cli import main
from pytest_claw.errors import InputError
from pytest_claw.files import encode_json
from pytest_claw.gateway.finder import find_service
from pytest_claw.published.definition import PublishedTask
from pytest_claw.release.freeze import freeze
from pytest_claw.task.frozen_release import digests, release_of

ROOT = Path("releases/may")
FILES = {
    "task.yaml": "prompt: Say hello.\nservices:\n  todo:\n",
    "grader.py": "from pytest_claw import rubric\n\n@rubric\ndef greets(trace):\n"
    "    assert trace.answer == 'hello'\n",
    "solution.py": "def solve(env):\n    return 'hello'\n",
    "workspace/run.sh": "echo hello\n",
}


def write_task(folder, **changes):
    for name, content in (FILES | changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    (folder / "workspace/run.sh").chmod(0o755)


@pytest.fixture
def frozen(release):
    write_task(Path("tasks/greet"))
    Path("in.csv").write_text("text\nGreet me\n")
    release.text("collect", "in.csv", "--out=snap")
    return release.json("freeze", "--name=may", "--date=2026-05-01", "--signals=snap")["release"]


def test_one_changed_byte_in_any_file_is_named(release, frozen):
    files = json.loads((ROOT / "claw-release.json").read_text())["files"]
    assert {"services/todo.py", "signals/signals.jsonl", "tasks/greet/grader.py"} <= set(files)
    for name in files:
        original = (ROOT / name).read_bytes()
        (ROOT / name).write_bytes(original[:-1] + b" ")
        assert release.json("verify", ROOT, status=1)["changes"] == {name: "has changed"}
        (ROOT / name).write_bytes(original)
    assert f"{frozen} is intact" in release.text("verify", ROOT)


def test_other_changes_are_named_and_litter_is_not(release, frozen):
    (ROOT / "tasks/greet/__pycache__").mkdir()
    (ROOT / "tasks/greet/__pycache__/grader.pyc").touch()
    (ROOT / "conftest.py").touch()
    (ROOT / "tasks/greet/solution.py").unlink()
    (ROOT / "tasks/greet/workspace/run.sh").chmod(0o644)
    assert release.json("verify", ROOT, status=1)["changes"] == {
        "conftest.py": "was added",
        "tasks/greet/solution.py": "is missing",
        "tasks/greet/workspace/run.sh": "is no longer executable",
    }
    with pytest.raises(InputError, match=r"greet/solution\.py is missing"):
        release_of(ROOT / "tasks/greet")


@pytest.mark.parametrize("edit", [lambda text: text.replace("2026", "2027"), lambda text: "[]"])
def test_an_edited_manifest_is_refused(release, frozen, edit):
    file = ROOT / "claw-release.json"
    file.write_text(edit(file.read_text()))
    assert "claw-release.json: has changed" in release.refusal("verify", ROOT)


def test_the_hash_depends_on_content_alone(release, frozen):
    shutil.copytree(ROOT, "elsewhere")
    assert release_of(Path("elsewhere/tasks/greet")) == frozen
    assert release_of(Path("tasks/greet")) is None
    again = ("freeze", "--name=may", "--date=2026-05-01", "--signals=snap")
    assert "never overwritten" in release.refusal(*again)
    assert release.json(*again, "--out=same")["release"] == frozen
    Path("tasks/greet/task.yaml").write_text("prompt: Say hi.")
    assert release.json(*again, "--out=other")["release"] != frozen


def test_links_to_answers_are_frozen_as_their_content(release):
    write_task(Path("tasks/greet"), **{"hidden/keep": ""})
    Path("answer").write_text("42")
    Path("tasks/greet/hidden/answer").symlink_to(Path("answer").resolve())
    Path("tasks/greet/workspace/link").symlink_to("run.sh")
    release.text("freeze", "--name=may")
    Path("answer").write_text("43")
    assert (ROOT / "tasks/greet/hidden/answer").read_text() == "42"
    assert (ROOT / "tasks/greet/workspace/link").readlink() == Path("run.sh")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"task.yaml": "prompt: x\nservices: {todo: ../todo.json}"}, "is outside the task"),
        ({"../conftest.py": "@fixture\ndef trace(): ..."}, "uses the fixture 'trace'"),
        ({"../more/greet/task.yaml": "prompt: x"}, "have one name"),
    ],
)
def test_what_a_release_could_not_hold_is_refused(release, changes, cause):
    write_task(Path("tasks/greet"), **changes)
    assert cause in release.refusal("freeze")
    assert not Path("releases").exists()


def test_a_published_task_is_refused(tmp_path):
    task = PublishedTask(tmp_path, "Hello.", checkout=None, written={})
    with pytest.raises(InputError, match="in a published format"):
        freeze([task], {}, "may", date(2026, 5, 1), tmp_path / "out")


def test_runs_record_the_release_and_never_mix_or_use_a_changed_one(project, capsys):
    write_task(Path("tasks/greet"))
    write_task(Path("tasks/wave"))
    for name, task in (("may", "greet"), ("june", "wave")):
        assert main(["release", "freeze", f"tasks/{task}", f"--name={name}"]) == 0
    shutil.copytree(ROOT, "changed")
    Path("changed/tasks/greet/workspace/run.sh").write_text("echo hullo\n")

    def run(out, *paths):
        return project.pytester.runpytest(*paths, "--claw-trials=1", f"--claw-out={out}")

    def releases(out):
        tasks = json.loads(Path(out, "run.json").read_text())["tasks"]
        return {task["release"] for task in tasks.values()}

    run("loose").assert_outcomes(passed=2)
    assert releases("loose") == {None}
    run("of-may", ROOT).assert_outcomes(passed=1)
    assert releases("of-may") == {release_of(ROOT / "tasks/greet")}
    run("both", ROOT, "releases/june").stderr.fnmatch_lines(["*june@*may@*"])
    run("refused", "changed").stderr.fnmatch_lines(["*run.sh has changed*"])
    assert main(["report", "loose", "of-may"]) == 2
    assert "different releases" in capsys.readouterr().err


def test_a_release_holds_the_helpers_of_its_services(release):
    write_task(Path("tasks/greet"))
    Path("services/_lib").mkdir(parents=True)
    Path("services/_lib/names.py").write_text("NAME = 'todo'")
    Path("services/todo.py").write_text(
        "from pytest_claw import Service\nfrom ._lib.names import NAME\nservice = Service(NAME)"
    )
    release.text("freeze", "--name=may")
    shutil.rmtree("services")
    files = json.loads((ROOT / "claw-release.json").read_text())["files"]
    assert "services/_lib/names.py" in files
    assert find_service("todo", ROOT / "tasks/greet").source.samefile(ROOT / "services/todo.py")


def rules_of(out):
    tasks = json.loads(Path(out, "run.json").read_text())["tasks"]
    return {(task["protocol"], task["threshold"], task["k"]) for task in tasks.values()}


def test_a_release_runs_as_it_was_screened_and_selected(project):
    write_task(Path("tasks/greet"))
    Path("snap").mkdir()
    Path("snap/pilot.csv").write_text("task,A,B\ngreet,1,0\n")
    Path("snap/screening.json").write_text('{"protocol": "live", "threshold": 0.9, "trials": 5}')
    assert main(["release", "select", "snap/pilot.csv", "--size=1", "--out=chosen.json"]) == 0
    freezing = ["release", "freeze", "--selection=chosen.json", "--name=may"]
    assert main([*freezing, "--claw-trials=2"]) == 0
    for out, options, rules in [
        ("own", [], ("live", 0.9, 2)),
        ("named", ["--claw-protocol=live", "--claw-trials=1"], ("live", 0.9, 1)),
        ("other", ["--claw-protocol=claw-eval"], ("claw-eval", 0.75, 3)),
    ]:
        project.pytester.runpytest(ROOT, f"--claw-out={out}", *options)
        assert rules_of(out) == {rules}


def test_a_release_of_format_1_keeps_its_hash_and_runs(project):
    write_task(ROOT / "tasks/greet")
    files = digests(ROOT)
    fields = {"name": "may", "date": "2026-05-01", "tasks": ["greet"], "files": files}
    fields |= {"executable": [], "format": 1}
    digest = hashlib.sha256(encode_json(fields | {"files": sorted(files.items())})).hexdigest()[:16]
    (ROOT / "claw-release.json").write_text(json.dumps({"hash": digest} | fields))
    project.pytester.runpytest(ROOT, "--claw-out=run").assert_outcomes(passed=3)
    assert release_of(ROOT / "tasks/greet") == f"may@{digest}"
    assert rules_of("run") == {("claw-eval", 0.75, 3)}


def test_anchors_keep_their_services_and_relate_two_releases(project, capsys):
    write_task(Path("old/greet"))
    write_task(Path("new/wave"), **{"solution.py": "def solve(env):\n    return 'bye'\n"})
    assert main(["release", "freeze", "old", "--name=may", "--claw-protocol=live"]) == 0
    Path("services").mkdir(exist_ok=True)
    Path("services/todo.py").write_text("from pytest_claw import Service\ns = Service('todo')")
    freezing = ["release", "freeze", f"--anchors={ROOT}", "--name=june", "--claw-protocol=live"]
    assert main([*freezing, "old"]) == main([*freezing, "new", "--anchor-count=2"]) == 2
    assert main([*freezing, "new"]) == 0
    for name in ("may", "june"):
        project.pytester.runpytest(f"releases/{name}", f"--claw-out={name}")
    capsys.readouterr()
    main(["compare", "may", "june", "--json"])
    found = json.loads(capsys.readouterr().out)
    parts = {"agent": 0, "tasks": -0.5}
    assert found["releases"] == {"anchors": 1, "a": 1, "b": 0.5, "change_from": parts}
    assert not [line for line in found["differences"] if "services" in line]
    main(["compare", "may", "june"])
    assert "-50.0 from the change of tasks" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("selection", "rules"),
    [
        ({}, ("live", 0.9)),
        ({"protocol": "live"}, ("live", 0.9)),
        ({"protocol": "live", "threshold": 0.7}, ("live", 0.7)),
        ({"protocol": "claw-eval"}, ("claw-eval", 0.75)),
    ],
)
def test_the_screening_gives_the_rules_that_a_selection_lacks(release, frozen, selection, rules):
    Path("snap/screening.json").write_text('{"protocol": "live", "threshold": 0.9}')
    Path("chosen.json").write_text(json.dumps({"tasks": ["greet"]} | selection))
    made = release.json("freeze", "--selection=chosen.json", "--signals=snap", "--name=june")
    assert (made["protocol"], made["threshold"]) == rules
