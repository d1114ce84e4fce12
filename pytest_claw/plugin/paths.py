"""Which run this is, and so which paths pytest collects."""

import os
from pathlib import Path

import pytest

from pytest_claw.errors import InputError
from pytest_claw.evaluation.modes import RunMode, choose_mode, mode_from_json
from pytest_claw.locations import BUNDLED
from pytest_claw.plugin import options

_MODE = pytest.StashKey[RunMode]()


def mode_of(config: pytest.Config) -> RunMode:
    """The controller chooses the mode once, and its workers take that one."""
    if _MODE not in config.stash:
        given = getattr(config, "workerinput", {}).get("claw")
        try:
            mode = mode_from_json(given["mode"]) if given else choose_mode(options.of(config))
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        config.stash[_MODE] = mode
    return config.stash[_MODE]


def choose_paths(config: pytest.Config) -> None:
    """Tells pytest where to collect, if the options imply it."""
    mode = mode_of(config)
    named = config.args_source == pytest.Config.ArgsSource.ARGS
    if mode.saved and not mode.saved.plan:
        pytest.exit(f"This shard has no trials to {mode.name}.", pytest.ExitCode.OK)
    if options.value(config, "suite"):
        config.args = [*(config.args if named else []), str(BUNDLED / "tasks")]
    elif mode.saved and not named:
        here = config.invocation_params.dir
        paths = [entry.path for entry in mode.saved.tasks.values()]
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
    if mode.saved or config.option.claw_isolated:
        config.stash[options.ONLY_TASKS] = True
