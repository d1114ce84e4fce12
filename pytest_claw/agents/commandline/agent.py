"""A command-line agent as a whole: tried out before the run, then launched for each trial."""

import os
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from pytest_claw import files
from pytest_claw.agents.commandline.config import AgentConfig, read_config
from pytest_claw.agents.commandline.installation import HERE, Installation, listed_mounts, locate
from pytest_claw.agents.commandline.process import last_words, script
from pytest_claw.agents.commandline.session import NeverStarted, Session
from pytest_claw.agents.commandline.socket_bridge import INSIDE, SocketBridge
from pytest_claw.errors import InputError, SandboxError
from pytest_claw.evidence.events import ParametersSent
from pytest_claw.models.client import ModelClient
from pytest_claw.models.providers import target_of
from pytest_claw.models.raw import raw_transport
from pytest_claw.models.wires import WIRES
from pytest_claw.sandbox.protocol import Backend, SandboxSpec
from pytest_claw.serving.api import require_mcp
from pytest_claw.serving.server import Response
from pytest_claw.task.definition import Task
from pytest_claw.trial.runtime import TrialRuntime


class CommandLineAgent:
    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        self._by_image: dict[str | None, tuple[Installation, str] | InputError] = {}
        self._backends: dict[str | None, Backend] = {}
        self._has_started = False

    def check(
        self, backend: Backend, task: Task, model: ModelClient | None, private: tuple[Path, ...]
    ) -> None:
        _refuse_tasks(self.config, task, private)
        if protocol := self._protocol(model):
            raw_transport(model, WIRES[protocol])
        if self._backends.get(task.image) is not backend:
            self._backends[task.image], self._has_started = backend, False
            try:
                self._by_image[task.image] = self._try_out(backend, task.image, private)
            except InputError as error:
                self._by_image[task.image] = error
        if isinstance(outcome := self._by_image[task.image], InputError):
            raise outcome

    def __call__(self, runtime: TrialRuntime) -> str:
        outcome = self._by_image[runtime.task.image]
        assert not isinstance(outcome, InputError)
        installation, version = outcome
        runtime.record(ParametersSent("agent", {"version": version} if version else {}))
        session = Session(runtime, self.config, self._protocol(runtime.model), installation)
        try:
            return session.converse()
        except NeverStarted as error:
            # Until it has started once, the setup is the likely cause, and all trials would fail.
            if not self._has_started:
                runtime.control.stop(str(error))
            raise
        except OSError as error:
            if session.has_acted:
                raise
            raise SandboxError(f"The agent {self.config.name} was not set up: {error}") from None
        finally:
            self._has_started = self._has_started or session.has_acted

    def _protocol(self, model: ModelClient | None) -> str | None:
        config = self.config
        if not config.protocols:
            return None
        if model is None:
            raise InputError(f"The agent {config.name} needs a model. Name one with --claw-model.")
        for protocol in target_of(model.spec).protocols:
            if protocol in config.protocols:
                return protocol
        spoken = " or ".join(WIRES[protocol].title for protocol in config.protocols)
        raise InputError(
            f"The agent {config.name} speaks {spoken}, and {model.spec.label} does not. "
            "Choose another model, or NAME@URL for a server that translates."
        )

    def _try_out(
        self, backend: Backend, image: str | None, private: tuple[Path, ...]
    ) -> tuple[Installation, str]:
        """Where the agent is, and its version as a real sandbox reports it."""
        config, shows_system = self.config, backend.name == "bwrap"
        if config.mcp:
            require_mcp()
        # An image's own copy is built for the image, as this machine's may not be.
        in_image = not shows_system and not backend.missing_programs(
            [config.program or "sh"], image
        )
        found = locate(config, from_host=not in_image, shows_system=shows_system)
        where = f"the image {image}" if image else f"the {backend.name} sandbox"
        try:
            with closing(
                SocketBridge(lambda _: Response.json({}), config.program, found)
            ) as bridge:
                spec = SandboxSpec("probe", image=image, mounts=bridge.mounts, private=private)
                with closing(backend.start(spec)) as sandbox:
                    bridge.open(sandbox)
                    fixed = {name: text for name, text in config.env.items() if "${" not in text}
                    result = sandbox.run(script(config.version or ":", {"here": HERE}, fixed))
        except SandboxError as error:
            raise InputError(f"The agent {config.name} cannot run in {where}. {error}") from None
        if result.exit_code:
            shown = ", ".join(target for target in bridge.mounts if target != INSIDE)
            raise InputError(
                f"The agent {config.name} does not run in {where}: `{config.version}` "
                f"{last_words(result)}\nOf this machine it was shown: {shown or 'nothing'}."
            )
        return found, result.stdout.strip().partition("\n")[0][:200]


def from_file(path: Path) -> CommandLineAgent:
    """All tasks of a run share one agent, and so one try-out."""
    return _loaded(path, Path.cwd(), files.read_text(path), os.getenv("PATH"))


@lru_cache(maxsize=8)
def _loaded(path: Path, *what_it_depends_on: object) -> CommandLineAgent:
    return CommandLineAgent(read_config(path))


def _refuse_tasks(config: AgentConfig, task: Task, private: tuple[Path, ...]) -> None:
    for _, written in listed_mounts(config):
        source, folder = written.resolve(), task.folder.resolve()
        overlaps = folder.is_relative_to(source) or source.is_relative_to(folder)
        overlaps |= bool(task.case and task.case.file.path.resolve().is_relative_to(source))
        if overlaps or source in map(Path.resolve, private):
            raise InputError(
                f"{config.path}: `mounts`: {source} holds tasks or runs, which the agent must not "
                "see. Name the agent's own files or folder."
            )
