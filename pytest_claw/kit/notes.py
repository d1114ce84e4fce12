"""For solutions: notes in the workspace, which carry facts from one session to the next."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env

_FILE = "notes.json"


def save_notes(env: "Env", /, **facts: Any) -> None:
    """Writes these JSON values in the place of any earlier notes."""
    env.call("Write", file_path=_FILE, content=json.dumps(facts, ensure_ascii=False))


def load_notes(env: "Env") -> Any:
    """What `save_notes` last wrote."""
    return json.loads(env.call("Read", file_path=_FILE)["content"])
