"""A trial as a trajectory in the Agent Trajectory Interchange Format."""

from collections.abc import Callable
from typing import Any

from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.reporting.conversation import Step, ToolUse, steps_of
from pytest_claw.reporting.scores.loading import ScoredTrial

SCHEMA_VERSION = "ATIF-v1.8"
Locate = Callable[[str], str | None]
"""From a picture's name to its path, relative to the trajectory's file."""
_OUTCOME = ("task", "trial", "error_rate", "status", "score", "completion", "safety", "robustness")


def trajectory(trial: ScoredTrial, trace: TraceRecord, locate: Locate) -> dict[str, Any]:
    result, manifest, usage = trial.result, trial.manifest, trace.usage
    # A row is named after its model, its agent, or both as `agent+model`.
    names = [result.model.removesuffix(f"+{model}") for model in manifest.models]
    agent = {
        "name": "builtin"
        if result.model in manifest.models
        else min([result.model, *names], key=len),
        "version": manifest.versions.get("pytest-claw", "unknown"),
    }
    if manifest.settings.model:
        agent["model_name"] = result.model.removeprefix(f"{agent['name']}+")
    steps = steps_of(trace) or [Step("system")]
    totals: dict[str, Any] = {"total_steps": len(steps)}
    if usage.calls:
        totals["total_prompt_tokens"] = usage.input_tokens
        totals["total_completion_tokens"] = usage.output_tokens
        totals["total_cached_tokens"] = usage.cached_tokens
        if not usage.unpriced:
            totals["total_cost_usd"] = usage.cost
    return {
        "schema_version": SCHEMA_VERSION,
        "session_id": "/".join(map(str, (manifest.id, *result.key))),
        "agent": agent,
        "steps": [{"step_id": n} | _step(step, locate) for n, step in enumerate(steps, 1)],
        "final_metrics": totals,
        "extra": {name: getattr(result, name) for name in (*_OUTCOME, "stop_reason", "reason")},
    }


def _step(step: Step, locate: Locate) -> dict[str, Any]:
    source = {"assistant": "agent", "user": "user"}.get(step.role, "system")
    entry: dict[str, Any] = {"source": source, "message": _content(step.text, step.images, locate)}
    if source == "agent" and step.reasoning:
        entry["reasoning_content"] = step.reasoning
    if source == "agent" and step.exchanges:
        entry["tool_calls"] = [
            {"tool_call_id": each.id, "function_name": each.tool, "arguments": each.args}
            for each in step.exchanges
        ]
        answered = [each for each in step.exchanges if each.output is not None]
        entry["observation"] = {"results": [_result(each, locate) for each in answered]}
    return entry


def _result(exchange: ToolUse, locate: Locate) -> dict[str, Any]:
    call = exchange.call
    content = _content(exchange.output or "", call.images if call else [], locate)
    result = {"source_call_id": exchange.id, "content": content}
    if call:
        result["extra"] = {"status": call.status, "injected": call.injected, "delay": call.delay}
    return result


def _content(text: str, images: list[str], locate: Locate) -> Any:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}] if text else []
    for name in images:
        source = {"media_type": "image/png" if name.endswith(".png") else "image/jpeg"}
        if path := locate(name):
            parts.append({"type": "image", "source": source | {"path": path}})
        else:
            parts.append({"type": "text", "text": f"[missing picture {name}]"})
    return parts if images else text
