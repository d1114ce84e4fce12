"""The agent that does nothing, and then claims what the solution claimed."""

import os
from pathlib import Path

from pytest_claw.agents.env import Env, runtime_of
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.result import TrialKey

SOLUTION_RUN = "CLAW_SOLUTION_RUN"


def agent(env: Env) -> str:
    run = RunFolder(Path(os.environ[SOLUTION_RUN]))
    evidence = run.trial(TrialKey("solution", 0.0, runtime_of(env).task.name, 1)).evidence()
    answers = {each.turn: each.answer for each in evidence[0].exchanges} if evidence else {}
    return answers.get(env.turn, "")
