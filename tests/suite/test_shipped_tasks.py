import json
import subprocess
import sys
from collections import Counter

import pytest

from scripts.list_tasks import CATEGORIES, PAGE, ROOT, page, shipped_tasks, traits

TASKS = shipped_tasks()
# A sample for each task, and none where grading takes a browser, a video or many programs.
MUTANTS = {"easy": 6, "medium": 4, "hard": 2, "multi-turn": 3}


@pytest.mark.parametrize(
    "category",
    ["easy", "medium", "hard", "repair", "video", "doc-image", "code", "multi-turn"],
)
def test_claw_check_passes_on_the_shipped_tasks(category, working_sandbox):
    folders = [str(task.folder) for task in TASKS if category in (task.category, task.group)]
    mutants = f"--mutants={MUTANTS.get(category, 0)}"
    command = [sys.executable, "-m", "pytest_claw.cli", "check", "--json", mutants, *folders]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert report["error"] is None
    assert len(report["tasks"]) == len(folders)
    findings = [
        f"{name}: {text}"
        for name, task in report["tasks"].items()
        for text in task["faults"] + task["notes"]
    ]
    assert [text for text in findings if ": not checked: " not in text] == []
    if findings:
        pytest.skip(findings[0])


def test_the_suite_has_the_stated_make_up():
    categories = Counter(task.category for task in TASKS)
    assert set(categories) == {name for names in CATEGORIES.values() for name in names}
    assert min(categories.values()) >= 4
    counts = Counter(trait for task in TASKS for trait in traits(task))
    assert min(counts["safety"], counts["generated"]) >= 15
    assert counts["Chinese"] >= 6
    assert sum(task.family == "finance" for task in TASKS) >= 6
    used = {name for task in TASKS for name in task.services}
    assert used == {path.stem for path in ROOT.glob("services/*.py")}


def test_the_suite_stays_under_ten_megabytes():
    files = [path for path in ROOT.glob("tasks/**/*") if "__pycache__" not in path.parts]
    assert sum(path.stat().st_size for path in files if path.is_file()) < 10_000_000


def test_a_variant_is_the_same_in_every_process():
    """Workers and resumes generate it anew, each with another order of strings in sets."""
    script = (
        "from scripts.list_tasks import shipped_tasks\n"
        "from pytest_claw.task.code import generated_files\n"
        "from pytest_claw.task.contents import fingerprint\n"
        "for task in shipped_tasks():\n"
        "    print(task.name, fingerprint(None, generated_files(task.folder, 1)))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env={"PYTHONHASHSEED": n})
        for n in "12"
    )
    assert first.splitlines() == second.splitlines()


def test_the_table_in_the_docs_is_current():
    assert PAGE.read_text("utf-8") == page(), "Run: python -m scripts.list_tasks"
