"""For graders: tries the agent's program under simulated crashes and concurrency."""

import base64
import json
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import InputError, TaskError
from pytest_claw.files import read_text
from pytest_claw.grading.recording import unscorable
from pytest_claw.kit.cases import seeded_by_work
from pytest_claw.user_code import import_file

if TYPE_CHECKING:
    from pytest_claw.grading.views import Snapshot
    from pytest_claw.grading.views.sandbox import GraderSandbox
    from pytest_claw.task.definition import Task

# Run outside the workspace, whose files could otherwise stand in for the standard library.
_COMMAND = (
    "cd / && PYTHONHASHSEED=0 python3 -B -c "
    "'import json, sys; job = json.load(sys.stdin); exec(job[\"simulation\"]); record(job)'"
)
_MAX_RECORD_BYTES = 128 * 2**20


def simulated_failure(
    task: "Task",
    sandbox: "GraderSandbox",
    snapshot: "Snapshot",
    program: str,
    *,
    cases: int,
    overlap: bool = True,
    play: str = "play",
) -> str | None:
    """Describes the first case of the task's scenario.py that the program fails, if there is one.

    The sandbox only reports the requests that the program made. They are played again here, against
    a backend that the program never touched, so that it cannot make up the verdict.
    """
    from pytest_claw.kit import simulation

    rng = seeded_by_work(snapshot)
    job = {
        "simulation": Path(simulation.__file__).read_text("utf-8"),
        "backend": read_text(task.folder / "workspace/backend.py"),
        "scenario": _scenario_of(task, play),
        "play": play,
        "program": program,
        "seeds": [rng.getrandbits(48) for _ in range(cases)],
        "overlap": overlap,
    }
    run = sandbox.run(_COMMAND, stdin=json.dumps(job))
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(run.stdout), _MAX_RECORD_BYTES)
        moves = iter(json.loads(text))
    except (ValueError, TypeError, zlib.error):
        return f"{program} did not run to its end. {run.stderr[-500:]}"

    def advance(process: simulation.Process, reply: Any) -> simulation.Move:
        move = next(moves, None)
        assert isinstance(move, list), f"The record ends during {process}."
        return move

    try:
        return simulation.play_cases(job, advance)
    except Exception as error:
        if blame_for_raising(error) is Blame.OTHER:
            raise
        return f"The scenario cannot go on with what {program} did: {error!r:.300}"


def _scenario_of(task: "Task", play: str) -> str:
    """The source of scenario.py. A mistake that shows before any program runs is the author's."""
    try:
        if not hasattr(import_file(task.folder / "scenario.py"), play):
            raise InputError(f"{task.folder / 'scenario.py'}: there is no `{play}(sim)`.")
        return read_text(task.folder / "scenario.py")
    except InputError as error:
        raise unscorable(TaskError(str(error))) from None
