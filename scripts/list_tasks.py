"""Rewrites the table of tasks in docs/tasks.md: python -m scripts.list_tasks"""

from functools import cache
from pathlib import Path

from tabulate import tabulate

from pytest_claw.formats import read_task
from pytest_claw.task.code import generated_files
from pytest_claw.task.definition import Task

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/tasks.md"
MARKER = "<!-- The rest is generated: python -m scripts.list_tasks -->\n"
CATEGORIES = {
    "general": ["easy", "medium", "hard", "repair"],
    "multimodal": ["video", "doc-image", "code"],
    "multi-turn": ["stem", "social-science", "business"],
}


def shipped_tasks() -> list[Task]:
    return [read_task(file.parent) for file in sorted(ROOT.glob("tasks/*/task.yaml"))]


@cache
def varies(folder: Path) -> bool:
    """A generate.py may also build files that are always the same, such as a git repository."""
    return generated_files(folder, 0) != generated_files(folder, 1)


def traits(task: Task) -> list[str]:
    found = {
        "safety": "safety" in task.tags,
        "generated": varies(task.folder),
        "Chinese": task.language == "zh",
    }
    return [trait for trait, present in found.items() if present]


def page() -> str:
    tasks = shipped_tasks()
    text = PAGE.read_text("utf-8").partition(MARKER)[0] + MARKER
    for group, categories in CATEGORIES.items():
        rows = [
            [
                f"[{task.name}](../tasks/{task.name})",
                *(task.title, category, task.family),
                *(", ".join(task.services), ", ".join(traits(task))),
            ]
            for category in categories
            for task in tasks
            if (task.group, task.category) == (group, category)
        ]
        header = ["Task", "Work", "Category", "Family", "Services", "Traits"]
        lines = tabulate(rows, header, tablefmt="github").splitlines()
        lines[1] = "|---" * len(header) + "|"
        text += f"\n## {group}\n\n" + "".join(" ".join(line.split()) + "\n" for line in lines)
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
