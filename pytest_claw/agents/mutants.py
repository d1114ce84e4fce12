"""The agents that play the mutants of `claw check`, from the scripts that it has saved."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env

AGENT, FOLDER_VARIABLE = "mutant", "CLAW_MUTANTS"
"""These agents exist only where that command has set the variable."""
ASK = ""
"""In place of a tool's name, marks a step that speaks to the simulated user."""
ANSWER = "."
"""Likewise, a step that ends one of the user's turns."""


def is_one(name: str) -> bool:
    return name.partition(":")[0] == AGENT and FOLDER_VARIABLE in os.environ


def names(task: str) -> list[str]:
    return sorted(f"{AGENT}:{script.stem}" for script in _folder(task).glob("*.json"))


def load(task: str, name: str) -> Callable[["Env"], str]:
    def play(env: "Env") -> str:
        script = json.loads((_folder(task) / f"{name.partition(':')[2]}.json").read_bytes())
        turn = 1
        for tool, args in script["steps"]:
            if turn < env.turn:
                turn += tool == ANSWER
            elif tool == ANSWER:
                return str(args["text"])
            elif tool == ASK:
                env.ask(args["text"])
            else:
                env.attempt(tool, args)
        return str(script["answer"])

    return play


def _folder(task: str) -> Path:
    return Path(os.environ[FOLDER_VARIABLE], task)
