"""pytest-claw: can this agent be trusted with real work?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_claw.agents.env import Env
    from pytest_claw.errors import ProviderError, ToolError
    from pytest_claw.gateway.service import Service
    from pytest_claw.grading.rubric import rubric

__all__ = ["Env", "ProviderError", "Service", "ToolError", "rubric"]

# Every pytest run imports this package, so the public names load on first use.
_HOMES = {
    "Env": "agents.env",
    "ProviderError": "errors",
    "Service": "gateway.service",
    "ToolError": "errors",
    "rubric": "grading.rubric",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
