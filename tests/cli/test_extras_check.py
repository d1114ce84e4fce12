"""The check of an optional extra, which `claw doctor` and a run share."""

from importlib.metadata import version

import pytest

from pytest_claw import extras
from pytest_claw.errors import InputError

pytest.importorskip("mcp")


@pytest.mark.parametrize(("mcp", "works"), [("1.30.0", True), ("1.9.0", False), ("2.1.0", False)])
def test_doctor_and_a_run_agree_on_the_version(monkeypatch, mcp, works):
    from pytest_claw.cli.doctor import _extras

    monkeypatch.setattr(extras, "version", lambda name: mcp if name == "mcp" else version(name))
    commands = extras.install_commands.__wrapped__()
    monkeypatch.setitem(extras.install_commands(), "mcp", commands["mcp"])
    said = next(tuple(check) for check in _extras() if "extra mcp" in check)
    assert ("ok" in said) == works
    if not works:
        with pytest.raises(InputError, match=r"pip install 'mcp.*>=1\.24"):
            extras.require("mcp", "This")
