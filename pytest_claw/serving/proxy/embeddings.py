"""Passes an agent's requests for embeddings on to the model that claw.yaml maps their name to."""

import json
from itertools import count

from pytest_claw.errors import InputError, ProviderError, RunStopped
from pytest_claw.evidence.events import DoubtRaised, ModelBilled
from pytest_claw.evidence.records import from_json
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.client import ModelClient
from pytest_claw.models.embeddings import FIELDS, Embeddings, embedder
from pytest_claw.models.replies.reply import ModelStop
from pytest_claw.models.wires.base import SHAPE_ERRORS, Json
from pytest_claw.serving.server import Request, Response
from pytest_claw.trial.model_calls import settings_part
from pytest_claw.trial.playback import part
from pytest_claw.trial.runtime import Stopped, TrialRuntime

MAX_REQUESTS = 10_000
"""In one trial. They are no turns and take none of its time, so nothing else bounds them."""


class EmbeddingsProxy:
    def __init__(self, runtime: TrialRuntime, *, runs_commands: bool) -> None:
        """With `runs_commands`, the model's shell could send requests in the agent's name."""
        self._runtime = runtime
        self._runs_commands = runs_commands
        self._numbers = count(1)

    def answer(self, incoming: Request) -> Response:
        try:
            written = json.loads(incoming.body)
            name, text = str(written["model"]), json.dumps(written["input"], ensure_ascii=False)
        except SHAPE_ERRORS:
            return Response.error(400, "A request for embeddings needs `model` and `input`.")
        runtime, calls = self._runtime, self._runtime.model_calls
        if next(self._numbers) > MAX_REQUESTS:
            raise Stopped("turn_limit")
        if (client := runtime.other_models.get(name)) is None:
            return self._unmapped(name)
        settings = {key: written[key] for key in FIELDS if key in written and key != "input"}
        parts = [settings_part(settings | {"model": name}), part("embeddings", text)]
        began = runtime.clock.now()
        with runtime.clock.paused():
            if saved := calls.saved_reply("agent", parts):
                reply = from_json(Embeddings, saved)
                runtime.record(ModelBilled("agent", reply.usage, client.spec.label))
            else:
                reply = self._ask(client, settings, written["input"])
                calls.save_reply("agent", parts, reply, runtime.clock.now() - began)
        return Response(reply.status, reply.content.encode(), "application/json")

    def _ask(self, client: ModelClient, settings: Json, texts: object) -> Embeddings:
        """A rejection is the agent's doing only if the model takes a text of our own."""

        def bill(usage: Usage) -> None:
            self._runtime.record(ModelBilled("agent", usage, client.spec.label))

        try:
            reply = embedder(client).embed(settings | {"input": texts}, bill, must_work=False)
            if reply.status >= 400:
                trusted = {} if self._runs_commands else settings
                embedder(client).embed(trusted | {"input": "Hello."}, bill, must_work=True)
        except InputError as error:
            raise self._stop_run(str(error)) from None
        except ModelStop as stop:
            raise ProviderError(str(stop)) from None
        return reply

    def _unmapped(self, name: str) -> Response:
        problem = (
            f"The agent asks for embeddings of {name[:100]!r}, and no model is named for that. "
            "Map the name to a model under `agent_models` in claw.yaml."
        )
        if not self._runs_commands:
            raise self._stop_run(problem)
        # A command could ask on purpose, to turn a bad score into an error.
        self._runtime.record(DoubtRaised(problem))
        return Response.error(404, problem)

    def _stop_run(self, problem: str) -> RunStopped:
        self._runtime.control.stop(problem)
        return RunStopped(problem)
