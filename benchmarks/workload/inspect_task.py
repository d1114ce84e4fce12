"""The same work for Inspect, in its own environment: python inspect_task.py URL K CONCURRENCY"""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool
from inspect_ai.util import sandbox, store

DATA = Path("desk.json")


def _state():
    if "desk" not in store():
        store().set("desk", json.loads(DATA.read_bytes()))
    return store().get("desk")


def _ticket(ticket_id):
    state = _state()
    state["calls"] += 1
    return json.dumps(state["tickets"][ticket_id] | {"receipt": f"ran-{state['calls']}"})


@tool
def desk_get_ticket():
    async def execute(ticket_id: str):
        """Read one ticket.

        Args:
            ticket_id: Its id.
        """
        return _ticket(ticket_id)

    return execute


@tool
def desk_set_status():
    async def execute(ticket_id: str, status: str):
        """Change a ticket's status.

        Args:
            ticket_id: Its id.
            status: The new status.
        """
        _state()["tickets"][ticket_id]["status"] = status
        return _ticket(ticket_id)

    return execute


@tool
def bash():
    # Inspect's own starts a login shell, and so would be charged for this machine's profile.
    async def execute(command: str):
        """Run a shell command.

        Args:
            command: The command.
        """
        result = await sandbox().exec(["bash", "-c", command])
        return result.stderr + result.stdout

    return execute


def main(url, epochs, concurrency):
    tools = [desk_get_ticket(), desk_set_status()] if DATA.exists() else [bash()]
    task = Task(
        dataset=json_dataset("samples.jsonl"),
        solver=[use_tools(tools), generate()],
        scorer=model_graded_qa(),
        sandbox=None if DATA.exists() else "local",
        epochs=int(epochs),
    )
    [log] = eval(
        task,
        model="openai-api/fake/fake",
        model_base_url=url,
        model_args={"api_key": "none"},
        max_connections=int(concurrency) or None,
        max_subprocesses=int(concurrency) or None,
        display="none",
    )
    assert log.status == "success", log.error
    score = log.results.scores[0].metrics["accuracy"].value
    summary = {"results": [{"scored": log.results.completed_samples, "score": score}]}
    Path("run").mkdir()
    Path("run/summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(*sys.argv[1:])
