"""Completes what a task tells the agent: reads its history file, and fills in generated values."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.task.definition import Task
from pytest_claw.task.history import checked_messages, read_messages

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def with_texts(task: Task, values: Mapping[str, Any]) -> Task:
    """`values` are generate.py's. Without any, `{{ name }}` is ordinary text."""
    if task.history_file:
        path = task.folder / task.history_file.replace("\\", "/")
        if not path.is_file():
            raise InputError(f"{task.file}: `history`: there is no file {task.history_file}.")
        task = replace(task, history=read_messages(path, task.case))
    if not values:
        return task
    if task.case:  # Filling in a second time would read the row's text as a template.
        raise InputError(f"{task.file}: with `cases`, make columns of generate.py's `values`.")
    try:
        texts = {n: _filled(getattr(task, n), values) for n in ("prompt", "then", "user")}
        history = _filled(task.history, values)
    except KeyError as error:
        [name] = error.args
        problem = f"generate.py gives no value for {{{{ {name} }}}}. {suggest(name, values)}"
        raise InputError(f"{task.file}: {problem}") from None
    history = checked_messages(history, f"{task.file}: `history`")
    return replace(task, **texts, history=history, values=dict(values))


def _filled(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), value)
    if isinstance(value, list):
        return [_filled(entry, values) for entry in value]
    if isinstance(value, dict):
        return {key: _filled(entry, values) for key, entry in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        parts = {each.name: _filled(getattr(value, each.name), values) for each in fields(value)}
        return replace(value, **parts)
    return value
