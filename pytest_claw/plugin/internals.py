"""The private names of pytest and xdist that trials need. assumptions.py checks them."""

import ast
import builtins
import copy
import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.abc import Loader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, cast

import pytest
from _pytest import assertion, fixtures, runner
from _pytest.assertion import rewrite
from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.capture import MultiCapture
from _pytest.fixtures import FuncFixtureInfo
from _pytest.python import FunctionDefinition
from _pytest.runner import SetupState, call_and_report

from pytest_claw.plugin.versions import PYTEST

NO_FIXTURES = FuncFixtureInfo((), (), [], {})
Definitions = Sequence[pytest.FixtureDef[Any]]


def assertion_loader(config: pytest.Config) -> Loader | None:
    hook = config.pluginmanager.rewrite_hook
    return hook if isinstance(hook, AssertionRewritingHook) else None


def rewrite_assertions(module: ModuleType, users: list[ModuleType], config: pytest.Config) -> None:
    """Rewrites a module that was imported without it, as far as `users` hold its functions.

    The functions get new code. Importing the module again would give it a second state.
    """
    names = vars(module)
    if "@pytest_ar" not in names:
        source = Path(file := names["__file__"]).read_bytes()
        rewrite.rewrite_asserts(tree := ast.parse(source, file), source, file, config)
        codes = [compile(tree, file, "exec", dont_inherit=True)]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        # Lambdas have no assertions, and two on one line could not be told apart.
        by_place = {_place(code): code for code in codes if code.co_name != "<lambda>"}
        names.update({"@py_builtins": builtins, "@pytest_ar": rewrite, "@claw_code": by_place})
    for value in (value for user in users for value in vars(user).values()):
        function = inspect.unwrap(value) if inspect.isfunction(value) else value
        if inspect.isfunction(function) and function.__globals__ is names:
            code = function.__code__
            function.__code__ = names.get("@claw_code", {}).get(_place(code), code)


def _place(code: CodeType) -> tuple[object, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


def with_unique_id(file: pytest.File) -> pytest.File:
    """Adds the folder's name to the id of a task that was named from outside the root folder.

    All such tasks get the same id, and before 9.1 pytest finds fixtures by id, so one grader
    would get another's.
    """
    outside = not file.path.is_relative_to(file.config.rootpath)
    if PYTEST < (9, 1) and outside and "/" not in file.nodeid:
        cast(Any, file)._nodeid = f"{file.path.parent.name}/{file.path.name}"
    return file


def register_fixtures(module: ModuleType, node: pytest.Collector) -> None:
    manager: Any = node.session._fixturemanager
    if PYTEST >= (9, 1):
        manager.parsefactories(holder=module, node=node)
    else:
        manager._holderobjseen.discard(module)  # Otherwise only the first node gets them.
        manager.parsefactories(module, node.nodeid)


class SharedFixtures:
    """Gives many nodes one module's fixtures. From pytest 9.2, sharing saves 5 kB a node."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._parsed: dict[str, Definitions] = {}

    def register(self, node: pytest.Collector) -> None:
        """Call it before `node` gets fixtures of its own."""
        if PYTEST < (9, 2):
            register_fixtures(self._module, node)
            return
        by_name = node.session._fixturemanager._arg2node2fixturedefs
        if not self._parsed:
            register_fixtures(self._module, node)
            self._parsed = {
                name: by_node[node] for name, by_node in by_name.items() if node in by_node
            }
        for name, parsed in self._parsed.items():
            by_name[name][node] = list(parsed)


def definitions(name: str, node: pytest.Collector | pytest.Item) -> Definitions:
    """The fixtures of that name that `node` sees, the nearest last."""
    return node.session._fixturemanager.getfixturedefs(name, node) or ()


def automatic_fixtures(item: pytest.Item) -> list[str]:
    """Autouse and `usefixtures` fixtures with all that they need, the widest scope first."""
    return item.session._fixturemanager.getfixtureinfo(item, None, None).names_closure


def fixture_parameters(name: str, node: pytest.Collector) -> dict[str | None, Any]:
    """Each parameter of a fixture by its id, as an item's `callspec`.

    A fixture without parameters gives only None, and a missing one gives nothing.
    """
    found = definitions(name, node)
    if not any(definition.params for definition in found):
        return {None: None} if found else {}
    info = FuncFixtureInfo((name,), (name,), [name], {name: found})
    test = FunctionDefinition.from_parent(node, name=name, callobj=lambda: None, fixtureinfo=info)
    metafunc = pytest.Metafunc(test, info, node.config, _ispytest=True)
    node.session._fixturemanager.pytest_generate_tests(metafunc)
    return {callspec.id: callspec for callspec in metafunc._calls} or {None: None}


def set_parameters(item: pytest.Item, name: str, parameters: str) -> None:
    if PYTEST >= (9, 2):
        item._id = item._id.with_params(parameters)
    else:
        cast(Any, item)._nodeid += f"[{parameters}]"
    item.name = f"{name}[{parameters}]"
    item.keywords[item.name] = True


class _OwnDefinitions(dict[str, Definitions]):
    """Copies each definition that is not session-wide, since it caches its fixture's value."""

    def __init__(self, item: pytest.Item) -> None:
        super().__init__()
        self._item = item

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            found = definitions(name, self._item)
            self[name] = [each if each.scope == "session" else _fresh(each) for each in found]
        return self[name] or default


def _fresh(definition: pytest.FixtureDef[Any]) -> pytest.FixtureDef[Any]:
    twin = copy.copy(definition)
    vars(twin).update(cached_result=None, _finalizers=[])
    return twin


def request_fixtures(item: pytest.Function, names: list[str], *, own_copies: bool) -> None:
    known = _OwnDefinitions(item) if own_copies else {}
    item._fixtureinfo = FuncFixtureInfo((), tuple(names), names, known)
    item.fixturenames = names
    item._initrequest()
    # Before 9.1 the request copies `known` into a plain dict, and trials would share fixtures.
    cast(Any, item._request)._arg2fixturedefs = known
    item._request._fillfixtures()


def fixture_value(item: pytest.Function, name: str) -> Any:
    return item._request.getfixturevalue(name)


def forget_fixtures(item: pytest.Function, names: list[str]) -> None:
    """Tears down those of the trial's own fixtures, so that the next use sets them up again."""
    active = item._request._fixture_defs
    for name in reversed(names):
        if name in active and active[name].scope == "function":
            active.pop(name).finish(cast(Any, item._request))


def is_fixture_misuse(error: BaseException) -> bool:
    """True for a clash of scopes or a missing parameter, which pytest raises as a failure."""
    callers = [frame.filename for frame in traceback.extract_tb(error.__traceback__)[-2:]]
    return isinstance(error, pytest.fail.Exception) and fixtures.__file__ in callers


def release_fixtures(item: pytest.Function) -> None:
    vars(item).update(_request=False, funcargs=None, _fixtureinfo=NO_FIXTURES, _report_sections=[])


class TrialState(SetupState):
    """One trial's stack of finalizers, which shares only the session's entry with the others."""

    def __init__(self, session: pytest.Session) -> None:
        super().__init__()
        self._session = session
        self._main = session._setupstate
        self.ends_session = False
        self._main.teardown_exact(cast(pytest.Item, session))
        self._main.setup(cast(pytest.Item, session))
        self.stack[session] = self._main.stack[session]

    def teardown_exact(self, nextitem: pytest.Item | None) -> None:
        if self.ends_session:
            self._main.stack.clear()
        super().teardown_exact(None if self.ends_session else cast(pytest.Item, self._session))

    @contextmanager
    def active(self) -> Iterator[None]:
        self._session._setupstate = self
        try:
            yield
        finally:
            self._session._setupstate = self._main


def run_phase(item: pytest.Item, when: Any, **arguments: Any) -> pytest.TestReport:
    """Runs setup, call or teardown with all of pytest's hooks, but does not log the report."""
    # Pytest would set and remove PYTEST_CURRENT_TEST, and a variable that vanishes raises KeyError
    # in any trial's thread that is reading through os.environ.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "_update_current_test_var", lambda item, when: None)
        report = call_and_report(item, when, log=False, **arguments)
    # Pytest's log capture is process-wide too, and so has other trials' records.
    item._report_sections[:] = [each for each in item._report_sections if each[:2] != (when, "log")]
    report.sections[:] = [each for each in report.sections if each[0] != f"Captured log {when}"]
    return report


def run_once(item: pytest.Item, nextitem: pytest.Item | None) -> bool:
    """Runs an item as pytest itself does, where a plugin might give a failed one another try."""
    return runner.pytest_runtest_protocol(item, nextitem)


def send_usage_error(config: pytest.Config) -> None:
    """As a worker ends, passes on its usage error to `XdistSession.raise_usage_error`."""
    if isinstance(error := sys.exception(), pytest.UsageError):
        getattr(config, "workeroutput", {})["claw_usage_error"] = list(map(str, error.args))


def worker_interactor(config: pytest.Config) -> Any:
    plugins = config.pluginmanager.get_plugins()
    return next((plugin for plugin in plugins if type(plugin).__name__ == "WorkerInteractor"), None)


@contextmanager
def reporting_as(interactor: Any, index: int) -> Iterator[None]:
    """Labels reports with an item's index. An xdist worker would use the last item it started."""
    if interactor is None:
        yield
        return
    latest, interactor.item_index = interactor.item_index, index
    try:
        yield
    finally:
        interactor.item_index = latest


@contextmanager
def without_global_capture(config: pytest.Config) -> Iterator[None]:
    """Turns off pytest's process-wide capture, which would give one trial another's output."""
    manager: Any = config.pluginmanager.getplugin("capturemanager")
    if manager is None:
        yield
        return
    capture, manager._global_capturing = manager._global_capturing, MultiCapture(None, None, None)
    try:
        yield
    finally:
        manager._global_capturing = capture


def explaining_assertions(item: pytest.Item) -> Any:
    """Keeps detailed assertion messages on. Pytest would turn them off while trials still run."""
    return contextmanager(assertion.pytest_runtest_protocol)(item)
