"""One trial of a command-line agent, from its first prompt to its last answer."""

import json
from typing import Any

from pytest_claw.agents.commandline.config import AgentConfig, fill
from pytest_claw.agents.commandline.installation import HERE, Installation
from pytest_claw.agents.commandline.process import Process, last_words, script
from pytest_claw.agents.commandline.socket_bridge import SocketBridge
from pytest_claw.agents.conversation import take_turns
from pytest_claw.agents.env import Env
from pytest_claw.errors import Outage
from pytest_claw.evidence.events import AnswerGiven, CallsUnseen, DoubtRaised, NoteAdded
from pytest_claw.evidence.trace import Call
from pytest_claw.files import encode_json
from pytest_claw.models.providers import target_of
from pytest_claw.sandbox.base import ENVIRONMENT
from pytest_claw.sandbox.protocol import CommandResult
from pytest_claw.serving.api import TrialApi
from pytest_claw.serving.proxy.own_tools import MAIN_ARGUMENT, OwnTools
from pytest_claw.trial.runtime import Stopped, TrialRuntime

_NOT_FOUND = (126, 127)
_UNSEEN = (
    "This agent's own shell and file calls are not in the trace. "
    "Its config file needs `protocol` and `tools` for that."
)
_NO_MCP = "The agent never connected over MCP, so it may not have known of the services."
_TOOL_COMMAND = """\
Call the tools below from the shell, as in: claw-tool NAME '{"argument": "value"}'"""


class NeverStarted(Outage):
    """The agent failed before its model had any say, so there is nothing to score."""


class Session:
    def __init__(
        self,
        runtime: TrialRuntime,
        config: AgentConfig,
        protocol: str | None,
        installation: Installation,
    ) -> None:
        self._runtime = runtime
        self._env = Env(runtime)
        self._config = config
        self._protocol = protocol
        self._installation = installation
        # Two shells would only confuse an agent that brings its own.
        has_own = bool(config.own_tools and config.own_tools.rules)
        tools = {
            n: spec for n, spec in runtime.tools.items() if not (has_own and n in MAIN_ARGUMENT)
        }
        if config.own_tools is None:
            runtime.record(CallsUnseen(_UNSEEN))
        self._api = TrialApi(runtime, tools, self._use)
        if protocol:
            self._api.proxy_model(config.own_tools or OwnTools())

    @property
    def has_acted(self) -> bool:
        return bool(self._runtime.proxy.requests or self._runtime.trace.tool_calls)

    def converse(self) -> str:
        with self._runtime.clock.paused():
            bridge = SocketBridge(self._api.handle, self._config.program, self._installation)
        self._runtime.on_end(bridge.close)
        self._runtime.mounts.update(bridge.mounts)
        return take_turns(self._runtime, lambda: self._run_session(bridge))

    def _run_session(self, bridge: SocketBridge) -> str:
        config, runtime = self._config, self._runtime
        with runtime.clock.paused():
            values = self._values(bridge.open(runtime.sandbox))
        prompt = self._opening()
        if not config.uses("instructions"):
            prompt = f"{values['instructions']}\n\n{prompt}"
        answer = self._launch(config.command, values | {"prompt": prompt})
        while runtime.user or runtime.turns.follow_up:
            if (reply := self._env.ask(answer)) is None:
                break
            if config.resume:
                prompt = reply
            else:
                prompt += f"\n\nYou replied:\n{answer}\n\nThe user then said:\n{reply}"
            answer = self._launch(config.resume or config.command, values | {"prompt": prompt})
        return answer

    def _use(self, name: str, args: dict[str, Any]) -> Call:
        """A shell command's calls stay out of the conversation, where its output already is."""
        if self._protocol:
            return self._runtime.call_tool(name, args, self._runtime.proxy.claim(name, args))
        return self._env.attempt(name, args)

    def _values(self, url: str) -> dict[str, str]:
        """The values of the placeholders."""
        runtime, config = self._runtime, self._config
        return {
            "instructions": self._instructions(),
            "model": target_of(runtime.model.spec).spec.model if runtime.model else "",
            "api": config.protocols.get(self._protocol or "", ""),
            "url": url,
            "mcp_url": f"{url}/mcp",
            "token": self._api.token,
            "here": HERE,
        }

    def _instructions(self) -> str:
        parts = [self._env.instructions]
        if self._env.today:
            parts.append("Go by that date, whatever the system clock says.")
        if self._api.tools and not self._config.mcp:
            schemas = (spec.schema["function"] for spec in self._api.tools.values())
            parts += [_TOOL_COMMAND, *(json.dumps(each, ensure_ascii=False) for each in schemas)]
        return "\n".join([*parts, self._config.instructions]).strip()

    def _opening(self) -> str:
        attached = "".join(f"\nAttached: /workspace/{path}" for path in self._env.attachments)
        return self._env.prompt + attached

    def _launch(self, command: str, values: dict[str, str]) -> str:
        runtime, config = self._runtime, self._config
        self._write_files(values)
        stdin = b"" if config.uses("prompt") else values["prompt"].encode(errors="replace")
        earlier = self._runtime.proxy.requests
        process = Process(runtime, script(command, values, self._variables(values)), stdin)
        try:
            if self._protocol:
                calls = len(runtime.trace.tool_calls)
                process.wait_for_start(
                    lambda: (
                        self._runtime.proxy.requests > earlier
                        or len(runtime.trace.tool_calls) > calls
                    )
                )
            result = process.wait()
        except Stopped as stopped:
            self._stopped(process.kill(), stopped)
            raise
        return self._answer(result)

    def _write_files(self, values: dict[str, str]) -> None:
        for name, template in self._config.files.items():
            content = fill(template, values)
            data = content.encode(errors="replace") if isinstance(content, str) else None
            path = f"{ENVIRONMENT['HOME']}/{name}"
            self._runtime.sandbox.write_bytes(path, encode_json(content) if data is None else data)

    def _variables(self, values: dict[str, str]) -> dict[str, str]:
        url, token = values["url"], values["token"]
        variables = {"CLAW_URL": url, "CLAW_MCP_URL": values["mcp_url"], "CLAW_TOKEN": token}
        if self._protocol == "messages":
            variables |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": token}
        elif self._protocol:
            variables |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": token}
        own: dict[str, str] = fill(self._config.env, values)
        return variables | own

    def _stopped(self, result: CommandResult | None, stopped: Stopped) -> None:
        printed = last_words(result).partition("\n")[2] if result else ""
        if self._protocol and not self.has_acted:
            raise NeverStarted(
                f"The agent {self._config.name} made no model call within the time limit. {printed}"
            ) from None
        if printed and stopped.reason == "time_limit":
            self._runtime.record(NoteAdded(f"The agent was stopped, having printed:\n{printed}"))

    def _answer(self, result: CommandResult) -> str:
        runtime, name = self._runtime, self._config.name
        runtime.proxy.drain()
        if runtime.halted or runtime.outage:
            runtime.check()
        if self._config.mcp and self._api.tools and not self._api.mcp_used:
            runtime.record(DoubtRaised(_NO_MCP))
        if result.exit_code == 0:
            if self._config.answer == "stdout":
                runtime.record(AnswerGiven(result.stdout.strip()))
            return runtime.trace.answer
        if not self.has_acted and (self._protocol or result.exit_code in _NOT_FOUND):
            raise NeverStarted(f"The agent {name} could not start: it {last_words(result)}")
        raise Stopped("crashed", f"{name} {last_words(result)}")
