"""One run of an agent's command, under the trial's clock."""

import shlex
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress

from pytest_claw.agents.commandline.socket_bridge import INSIDE
from pytest_claw.errors import SandboxError
from pytest_claw.sandbox.protocol import CommandResult
from pytest_claw.stopwatch import Stopwatch
from pytest_claw.trial.runtime import Stopped, TrialRuntime

MAX_OUTPUT_BYTES = 200_000
_SHOWN_CHARACTERS = 2000
_LOOK_SECONDS = 0.05
_NO_TIMEOUT = 7 * 86400
_PID_FILE = "/tmp/.claw-agent"


def script(command: str, variables: Mapping[str, str], exported: Mapping[str, str]) -> str:
    """Placeholders are shell variables here, so that no prompt can become code."""
    lines = [f"{name}={_quote(value)}" for name, value in variables.items()]
    lines += [f"export {name}={_quote(value)}" for name, value in exported.items()]
    lines += [f"export PATH={INSIDE}/bin:$PATH", f"echo $$ >{_PID_FILE}", "set -u", command]
    return "\n".join(lines)


def last_words(result: CommandResult) -> str:
    streams = {"stdout": result.stdout.strip(), "stderr": result.stderr.strip()}
    shown = [f"\n{name}: {_end(text)}" for name, text in streams.items() if text]
    return f"ended with exit code {result.exit_code}." + "".join(shown)


class Process:
    """Our clock stands still at times, so the sandbox's own timeout cannot serve as the limit."""

    def __init__(self, runtime: TrialRuntime, command: str, stdin: bytes) -> None:
        self._runtime = runtime
        self._result: Future[CommandResult] = Future()
        threading.Thread(target=self._run, args=(command, stdin), daemon=True).start()

    def wait_for_start(self, has_started: Callable[[], bool]) -> None:
        """Loading is not work: on a busy machine it can take longer than the task."""
        clock = self._runtime.clock
        allowed, loading = clock.left(), Stopwatch(processes=self._runtime.sandbox.processes)
        with clock.paused():
            while not has_started() and not self._has_ended():
                if loading.elapsed() > allowed:
                    raise Stopped("time_limit")

    def wait(self) -> CommandResult:
        """Raises as soon as the agent may not go on."""
        while not self._has_ended():
            pass
        return self._result.result()

    def kill(self) -> CommandResult | None:
        """What it has printed so far. All else in the sandbox ends with the trial."""
        with suppress(SandboxError, TimeoutError):
            command = f'read -r pid <{_PID_FILE} && ((pid > 1)) && kill -KILL -- "-$pid" "$pid"'
            self._runtime.sandbox.run(command, timeout=0.5)
            return self._result.result(0.3)
        return None

    def _has_ended(self) -> bool:
        if wait([self._result], _LOOK_SECONDS).done:
            return True
        self._runtime.check()
        return False

    def _run(self, command: str, stdin: bytes) -> None:
        try:
            result = self._runtime.sandbox.run(
                command, timeout=_NO_TIMEOUT, stdin=stdin, max_output=MAX_OUTPUT_BYTES
            )
        except Exception as error:
            self._result.set_exception(error)
        else:
            self._result.set_result(result)


def _quote(value: str) -> str:
    return shlex.quote(value.replace("\0", ""))


def _end(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"…{text[-_SHOWN_CHARACTERS:]}"
