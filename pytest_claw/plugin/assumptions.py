"""Tries internals.py on a pytest or xdist that is newer than any that the plugin was tested on.

If a private name changed its meaning, trials could share fixtures and get wrong scores.
"""

import inspect
from collections.abc import Iterator
from types import ModuleType

import pytest
import xdist
from _pytest import runner

from pytest_claw.plugin.versions import NEWEST_PYTEST, NEWEST_XDIST, PYTEST

_PASSED = pytest.StashKey[bool]()


def check(parent: pytest.Collector) -> None:
    """Raises a collection error that names the remedy, unless every assumption holds."""
    xdist_version = tuple(map(int, xdist.__version__.split(".")[:2]))
    is_known = PYTEST <= NEWEST_PYTEST and xdist_version <= NEWEST_XDIST
    if is_known or _PASSED in parent.config.stash:
        return
    try:
        _check_fixtures(parent.session)
        _check_reporting(parent.config)
    except Exception as error:
        pins = "'pytest<={}.{}.99' 'pytest-xdist<={}.{}.99'".format(*NEWEST_PYTEST, *NEWEST_XDIST)
        raise parent.CollectError(
            f"pytest-claw cannot run trials on pytest {pytest.__version__} with pytest-xdist "
            f"{xdist.__version__} ({error!r}). Upgrade pytest-claw, or run: pip install {pins}"
        ) from None
    parent.config.stash[_PASSED] = True


def _require(holds: object, assumption: str) -> None:
    if not holds:
        raise RuntimeError(f"It is no longer true that {assumption}.")


@pytest.fixture(scope="module")
def _claw_probe() -> Iterator[list[str]]:
    events: list[str] = []
    yield events
    events.append("torn down")


def _check_fixtures(session: pytest.Session) -> None:
    """Keeps two trials of one made-up task in flight. Neither joins the collection."""
    from pytest_claw.plugin import internals

    module = ModuleType("claw_probe")
    vars(module)["_claw_probe"] = _claw_probe
    shared = internals.SharedFixtures(module)
    for name in ("claw-probe-1", "claw-probe-2"):
        task = pytest.Module.from_parent(session, path=session.path / name)
        _require(not internals.definitions("_claw_probe", task), "a task's fixtures are its own")
        shared.register(task)
    values, states = [], []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "_setupstate", type(session._setupstate)())
        for trial in ("1", "2"):
            item = pytest.Function.from_parent(
                task, name="t", callobj=_require, fixtureinfo=internals.NO_FIXTURES
            )
            internals.set_parameters(item, "t", trial)
            _require(item.nodeid.endswith(f"t[{trial}]"), "each trial has its own id")
            states.append(state := internals.TrialState(session))
            with state.active():
                state.setup(item)
                internals.request_fixtures(item, [], own_copies=True)
                values.append(internals.fixture_value(item, "_claw_probe"))
        for state, expected in zip(states, ([], ["torn down"]), strict=True):
            with state.active():
                state.teardown_exact(None)
            _require(values == [["torn down"], expected], "each trial has its own fixtures")


def _check_reporting(config: pytest.Config) -> None:
    """Checks only names and signatures, since a real report would reach other plugins."""
    from pytest_claw.plugin import internals

    inspect.signature(runner.call_and_report).bind(None, "call", log=False, nextitem=None)
    inspect.signature(runner._update_current_test_var).bind(None, "call")
    with internals.without_global_capture(config):
        pass
    if hasattr(config, "workerinput"):
        names = internals.worker_interactor(config).pytest_runtest_logreport.__code__.co_names
        _require("item_index" in names, "a worker labels its reports with `item_index`")
