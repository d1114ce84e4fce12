"""Running the panel of pilot models on one candidate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError
from pytest_claw.evaluation.roles import ModelRoles
from pytest_claw.files import encode_json, read_data, write_json
from pytest_claw.models.client import ModelClient, ModelClients
from pytest_claw.models.spec import ModelSpec
from pytest_claw.release.asking import CONFIG_FILE
from pytest_claw.release.candidates import pilot_run
from pytest_claw.release.candidates.candidate import MAX_SECONDS, Candidate
from pytest_claw.release.candidates.confinement import Confinement, NoResult
from pytest_claw.release.candidates.relay import Relay
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.runs.manifest import Settings
from pytest_claw.runs.result import Status
from pytest_claw.schemas import Closed, conform
from pytest_claw.task.definition import Task

CALLS_PER_TRIAL = 100
# The confined run cannot tell a slow model from the relay's back-off, so it allows for both.
_TIME_SCALE = 4


class _ReportedTrial(Closed):
    model: str
    trial: int
    status: Status
    score: Annotated[float, Field(ge=0, le=1)] | None
    reason: str | None
    missed: list[str]
    raised: list[str]


class _Report(Closed):
    trials: list[_ReportedTrial]


@dataclass(frozen=True)
class PilotTrial:
    model: str
    trial: int
    status: str
    score: float | None
    reason: str | None
    missed: list[str]
    raised: list[str]


class Panel:
    def __init__(self, settings: Settings, max_cost: float | None) -> None:
        self.settings = settings
        self._roles = ModelRoles(settings, CONFIG_FILE)
        self._clients = ModelClients(RunControl(max_cost))
        self.labels = [model.label for model in self._roles.models]
        if len(self.labels) < 2 or len(set(self.labels)) < len(self.labels):
            raise InputError("--pilot needs two or more different models, such as --pilot=A,B,C.")

    def roles(self, task: Task) -> tuple[dict[str, ModelSpec], list[str]]:
        """The models by the names that the confined run knows, and the options that name them."""
        specs = {f"pilot-{index}": model for index, model in enumerate(self._roles.models)}
        options = [f"--claw-model={alias}" for alias in specs]
        for role, model in (("judge", self._roles.judge(task)), ("user", self._roles.user(task))):
            if isinstance(model, ModelSpec):
                specs[role] = model
                options.append(f"--claw-{role}={role}")
            elif model is not None:
                options.append(f"--claw-judge=fixed:{model:g}")
        if self.settings.user == "scripted":
            options.append("--claw-user=scripted")
        for name in ("protocol", "trials", "threshold"):
            options.append(f"--claw-{name}={getattr(self.settings, name)}")
        return specs, options

    def preflight(self, tasks: Sequence[Task]) -> None:
        """Settles every role and key before the first call is paid for."""
        for spec in [spec for task in tasks for spec in self.roles(task)[0].values()]:
            self._clients.of(spec)

    def judge(self, task: Task) -> ModelClient | None:
        spec = self._roles.judge(task)
        return self._clients.of(spec) if isinstance(spec, ModelSpec) else None

    def run(
        self, candidate: Candidate, confinement: Confinement, signals: SignalsFolder, turn: int = 1
    ) -> list[PilotTrial]:
        """Runs round number `turn`. Results with every score are cached, to be paid for once."""
        specs, options = self.roles(candidate.task())
        setup = {alias: spec.describe() for alias, spec in specs.items()}
        saved = signals.cache(f"{confinement.key(candidate, setup, options, turn)}.json")
        if saved.exists():
            report = read_data(saved)
        else:
            report = self._run_confined(candidate, confinement, specs, options)
        if all(trial["score"] is not None for trial in report["trials"]):
            write_json(saved, report)
        earlier = (turn - 1) * (self.settings.trials or 1)
        return [
            PilotTrial(**t | {"model": specs[t["model"]].label, "trial": earlier + t["trial"]})
            for t in report["trials"]
        ]

    def _run_confined(
        self,
        candidate: Candidate,
        confinement: Confinement,
        specs: dict[str, ModelSpec],
        options: list[str],
    ) -> Any:
        numbers = range(1, (self.settings.trials or 1) + 1)
        plan = [(f"pilot-{index}", n) for index in range(len(self.labels)) for n in numbers]
        clients = {alias: self._clients.of(spec) for alias, spec in specs.items()}
        relay = Relay(clients, CALLS_PER_TRIAL * len(plan))
        url = f"http://127.0.0.1:{pilot_run.PORT}/v1"
        # The relay does the waiting and the retrying.
        aliases = {a: {"model": f"{a}@{url}", "timeout": 86_400, "attempts": 1} for a in specs}
        module = [pilot_run.__name__, *options, f"--claw-time-scale={_TIME_SCALE}"]
        seconds = MAX_SECONDS * _TIME_SCALE * (1 + len(plan) // 4)
        try:
            with relay.serving() as socket:
                files = {"claw.yaml": encode_json({"models": aliases})}
                report = confinement.run(
                    candidate, module, seconds, files, {pilot_run.SOCKET: socket}
                )
        finally:
            if relay.outage:
                raise relay.outage
        try:
            report = conform(report, _Report, "The pilot run's result")
        except InputError as error:
            raise NoResult(str(error)) from None
        if sorted((t["model"], t["trial"]) for t in report["trials"]) != sorted(plan):
            raise NoResult(f"{len(report['trials'])} of its {len(plan)} pilot trials ended.")
        return report
