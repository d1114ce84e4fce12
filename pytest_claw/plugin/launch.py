"""Which run this is, and with which settings: decided once, by the controller."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pytest

from pytest_claw.errors import InputError
from pytest_claw.locations import BUNDLED
from pytest_claw.plugin import options

if TYPE_CHECKING:
    from pytest_claw.runs.folder import RunFolder
    from pytest_claw.runs.manifest import Manifest, Settings
    from pytest_claw.runs.result import TrialKey

_LAUNCH = pytest.StashKey["Launch"]()


@dataclass(frozen=True)
class Launch:
    mode: Literal["new", "resume", "regrade"]
    id: str
    folder: str
    """On the controller's machine."""
    saved_json: str | None = None
    unworked_json: str = "[]"

    @staticmethod
    def of(config: pytest.Config) -> "Launch":
        if _LAUNCH not in config.stash:
            given = getattr(config, "workerinput", {}).get("claw")
            try:
                config.stash[_LAUNCH] = Launch(**given["launch"]) if given else _decide(config)
            except InputError as error:
                raise pytest.UsageError(str(error)) from None
        return config.stash[_LAUNCH]

    def to_json(self) -> dict[str, Any]:
        return {"launch": {field.name: getattr(self, field.name) for field in fields(self)}}

    @cached_property
    def saved(self) -> "Manifest | None":
        from pytest_claw.runs.manifest import Manifest

        return Manifest.from_json(json.loads(self.saved_json)) if self.saved_json else None

    @cached_property
    def unworked(self) -> "dict[TrialKey, str | None]":
        """In a regrade: the trials with no snapshot, each with its reason if it was skipped."""
        from pytest_claw.runs.result import TrialKey

        return {TrialKey(*key): reason for key, reason in json.loads(self.unworked_json)}

    def settings(self, config: pytest.Config) -> "Settings":
        """An earlier run keeps its own, but for what the command line names."""
        from pytest_claw.runs.manifest import Settings

        read = options.on_command_line if self.saved else options.value
        given = {field.name: read(config, field.name) for field in fields(Settings)}
        base = self.saved.settings if self.saved else Settings()
        return replace(base, **{name: value for name, value in given.items() if value is not None})

    def choose_paths(self, config: pytest.Config) -> None:
        named = config.args_source == pytest.Config.ArgsSource.ARGS
        if self.saved and not self.saved.plan:
            pytest.exit(f"This shard has no trials to {self.mode}.", pytest.ExitCode.OK)
        if options.value(config, "suite"):
            config.args = [*(config.args if named else []), str(BUNDLED / "tasks")]
        elif self.saved and not named:
            here = config.invocation_params.dir
            paths = [entry.path for entry in self.saved.tasks.values()]
            if not any((here / path).is_dir() for path in paths):
                raise pytest.UsageError(
                    f"The run's tasks, such as {paths[0]}, are not here. "
                    "Start pytest where the run was started, or name the tasks' folder."
                )
            parents = {(here / path).parent for path in paths}
            config.args = [os.path.normpath(path) for path in sorted(parents) if path.is_dir()]
        elif options.value(config, "model") and not named:
            config.stash[options.ONLY_TASKS] = True
            tasks = config.rootpath / "tasks"
            if config.args_source == pytest.Config.ArgsSource.TESTPATHS and tasks.is_dir():
                # Entering a folder of ordinary tests would import its conftest.py for nothing.
                others = [path for path in config.args if any(Path(path).rglob("task.yaml"))]
                config.args = [*others, str(tasks)]
        if self.saved or config.option.claw_isolated:
            config.stash[options.ONLY_TASKS] = True


def project_folder(config: pytest.Config) -> Path:
    """Pytest's root, unless that is a suite somewhere else that the user only pointed at."""
    here = config.invocation_params.dir
    return config.rootpath if here.is_relative_to(config.rootpath) else here


def _decide(config: pytest.Config) -> Launch:
    resume, regrade = options.value(config, "resume"), options.value(config, "regrade")
    here = config.invocation_params.dir
    if resume and regrade:
        raise InputError("Give --claw-resume or --claw-regrade, not both.")
    if resume or regrade:
        from pytest_claw.evaluation.roles import public
        from pytest_claw.runs.folder import RunFolder
        from pytest_claw.runs.reopening import check_settings

        folder, out = here / (resume or regrade), options.on_command_line(config, "out")
        if out and (here / out).resolve() != folder.resolve():
            raise InputError("A resume or regrade writes to its own folder. Leave out --claw-out.")
        saved = RunFolder(folder).manifest()
        mode: Any = "resume" if resume else "regrade"
        unworked = json.dumps(list(_unworked(RunFolder(folder), saved)) if regrade else [])
        launch = Launch(mode, saved.id, str(folder), json.dumps(saved.to_json()), unworked)
        if options.on_command_line(config, "shard") not in (None, saved.shard):
            was = "shard {}/{}".format(*saved.shard) if saved.shard else "a whole run"
            raise InputError(f"{folder} is {was}. Leave out --claw-shard.")
        check_settings(saved, public(launch.settings(config)), regrade=bool(regrade))
        return launch
    from pytest_claw.runs.manifest import new_run_id

    run_id = new_run_id()
    out = options.value(config, "out")
    folder = here / out if out else project_folder(config) / ".claw" / "runs" / run_id
    return Launch("new", run_id, str(folder))


def _unworked(run: "RunFolder", saved: "Manifest") -> "Iterator[tuple[TrialKey, str | None]]":
    for key in saved.plan:
        if not run.trial(key).snapshot.exists():
            earlier = run.trial(key).result()
            yield key, earlier.reason if earlier and earlier.status == "skipped" else None
