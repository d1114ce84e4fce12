"""Notices fixtures that change what all trials of a process share. Their trials run alone."""

import os
import sys
from typing import Any

import pytest

_FIXTURES = {
    *("monkeypatch", "capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys", "caplog"),
    *("recwarn", "pytester", "mocker", "module_mocker", "class_mocker", "fs", "freezer"),
    *("time_machine", "requests_mock", "respx_mock", "httpx_mock"),
}
_NAMES_IN_CODE = {
    *("patch", "MonkeyPatch", "chdir", "putenv", "setlocale", "freeze_time", "travel"),
    *("redirect_stdout", "redirect_stderr", "RequestsMock", "Mocker", "respx", "use_cassette"),
}


def may_change_process(fixture: pytest.FixtureDef[Any]) -> bool:
    """What shows before it runs. A session's fixture is the same for all trials, so it is safe."""
    names = getattr(getattr(fixture.func, "__code__", None), "co_names", ())
    patches = not _NAMES_IN_CODE.isdisjoint(names)
    return fixture.argname in _FIXTURES or (patches and fixture.scope != "session")


def process_state() -> object:
    """Compare it before and after fixtures run."""
    # Copying the dict behind `os.environ` is one step, which no other thread can interrupt.
    variables = getattr(os.environ, "_data", os.environ).copy()
    patches = getattr(sys.modules.get("unittest.mock"), "_patch", None)
    folder = os.stat(".").st_ino  # noqa: PTH116
    return variables, folder, sys.path.copy(), list(getattr(patches, "_active_patches", ()))
