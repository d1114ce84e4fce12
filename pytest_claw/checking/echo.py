"""The agent that does nothing, and then claims what the solution claimed."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.result import TrialKey

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env

SOLUTION_RUN = "CLAW_SOLUTION_RUN"


def agent(env: "Env") -> str:
    run = RunFolder(Path(os.environ[SOLUTION_RUN]))
    evidence = run.trial(TrialKey("solution", 0.0, env.runtime.task.name, 1)).evidence()
    return evidence[0].answer if evidence else ""
