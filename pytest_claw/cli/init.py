"""`claw init`: writes a starter project. It never touches a file that exists."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli.new import TEMPLATES, copy_template, scaffold

_NEXT = """
Run the task's solution:  pytest tasks
Evaluate a model:         pytest --claw-model=gpt-5.4
Add a task:               claw new NAME"""


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> int:
    config, task = Path("claw.yaml"), Path("tasks/inbox_to_todos")
    if config.exists():
        print(f"kept {config}")
    else:
        copy_template(TEMPLATES / "claw.yaml.template", config)
    if task.exists():
        print(f"kept {task}")
    else:
        scaffold(task, "general")
    print(_NEXT)
    return 0
