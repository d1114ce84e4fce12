"""pytest-claw: can this agent be trusted with real work?"""

from importlib import import_module
from typing import TYPE_CHECKING

# Every pytest run imports this package, so the public names load on first use.
_MODULES = {
    "Audit": "grading.views",
    "Call": "evidence.trace",
    "Case": "task.cases",
    "Dialogue": "grading.dialogue",
    "Env": "agents.env",
    "Judge": "grading.judge",
    "Media": "grading.visual",
    "ProviderError": "errors",
    "Sandbox": "grading.views",
    "Service": "gateway.service",
    "Services": "grading.views",
    "Snapshot": "grading.views",
    "Task": "task.definition",
    "ToolError": "errors",
    "Trace": "grading.views",
    "TrialResult": "runs.result",
    "Verdict": "grading.judge",
    "World": "gateway.world",
    "rubric": "grading.rubric",
}
__all__ = [
    "Audit",
    "Call",
    "Case",
    "Dialogue",
    "Env",
    "Judge",
    "Media",
    "ProviderError",
    "Sandbox",
    "Service",
    "Services",
    "Snapshot",
    "Task",
    "ToolError",
    "Trace",
    "TrialResult",
    "Verdict",
    "World",
    "rubric",
]

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env
    from pytest_claw.errors import ProviderError, ToolError
    from pytest_claw.evidence.trace import Call
    from pytest_claw.gateway.service import Service
    from pytest_claw.gateway.world import World
    from pytest_claw.grading.dialogue import Dialogue
    from pytest_claw.grading.judge import Judge, Verdict
    from pytest_claw.grading.rubric import rubric
    from pytest_claw.grading.views import Audit, Services, Snapshot, Trace
    from pytest_claw.grading.views import GraderSandbox as Sandbox
    from pytest_claw.grading.visual import Media
    from pytest_claw.runs.result import TrialResult
    from pytest_claw.task.cases import Case
    from pytest_claw.task.definition import Task
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_MODULES[name]}")
        return getattr(module, "GraderSandbox" if name == "Sandbox" else name)
