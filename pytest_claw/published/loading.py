"""Turns a published task into the LoadedTask that every trial starts from."""

import os
import posixpath
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.errors import InputError, ServiceError
from pytest_claw.published import departures, library
from pytest_claw.published.declarations import (
    Declaration,
    declarations_of,
    declared_tools,
    services_today,
)
from pytest_claw.published.definition import PublishedTask, workspace_path
from pytest_claw.published.grading import rubric
from pytest_claw.published.grading.grader import PublishedGrader
from pytest_claw.published.grading.questions import CheckoutQuestions, OwnQuestions, Questions
from pytest_claw.published.prompts import judge_requests
from pytest_claw.published.tools import system_tools
from pytest_claw.published.wording import dialogue_instructions, published_wording
from pytest_claw.task.contents import fingerprint, list_files
from pytest_claw.trial.loaded import LoadedTask, agent_facing
from pytest_claw.trial.wording import Wording

if TYPE_CHECKING:
    from pytest_claw.published.mocks.services import PublishedService

_GRADING_KEYS = ("env_snapshot_commands", "env_snapshot_files", "judge_rubric")
_VIDEOS = (".mp4", ".webm")
_PICTURE_NAME = re.compile(r"(?i)[\w-]+\.(?:png|jpe?g|gif)(?![a-z])")
_routes: dict[Path, set[str]] = {}


def load_published(
    task: PublishedTask, web: str = "off", *, regrading: bool = False, own_wording: bool = False
) -> LoadedTask:
    """`own_wording` is for continuing a run that was made with pytest-claw's own prompts."""
    library.check_extra()
    if not (task.folder / "grader.py").is_file():
        raise InputError(f"{task.folder}: there is no grader.py. Restore it from the suite.")
    task, no_web = departures.without_web_tools(task) if web == "omit" else (task, "")
    declarations = declarations_of(task)
    workspace, no_files = _workspace(task, declarations), ""
    if not own_wording:
        workspace, no_files = departures.without_ignored_files(task, workspace)
    if not regrading:
        task = replace(task, requires=[*task.requires, *_libraries(task, workspace)])
    verifiers = _located(task, task.listed("sandbox_grader_files"))
    answers = {name: task.folder / name for name in task.listed("local_grader_files")}
    data = [path for each in declarations for path in each.data]
    absent = _missing(task, [*workspace.values(), *verifiers.values(), *answers.values(), *data])
    today = date.min if absent else services_today(task, declarations)
    grader = PublishedGrader(task, declarations, verifiers, answers, _questions(task, own_wording))
    module, items = rubric.as_rubric(grader)
    instructions = dialogue_instructions(task)
    wording = Wording(instructions=instructions.strip())
    if not own_wording:
        wording = published_wording(task, grader.definition, workspace)

    skip_reason = absent
    if not absent and not regrading:
        skip_reason = _web_problem(task, declarations, web == "live")
        skip_reason = skip_reason or _service_problem(declarations, today)
    offered = [task.written.get(key) for key in ("tools", "tool_endpoints", "services")]
    inputs = _contents(task, data) | {f"/{n}": p for n, p in workspace.items() if p.is_file()}
    graded_by = [*grader.sources, *verifiers.values(), *answers.values()]
    graded_by.append(task.folder / "fixtures/oracle.json")
    return LoadedTask(
        task,
        workspace,
        hidden={},
        system_tools=system_tools(task, wording.tools or [*declared_tools(task).values()]),
        service_tools=[tool.name for each in declarations for tool in each.tools],
        start_services=lambda: [_start(each, today) for each in declarations],
        grader=module,
        rubric=items,
        inputs_hash=fingerprint([agent_facing(task), instructions, offered], inputs),
        grader_hash=fingerprint(
            [task.written.get(key) for key in _GRADING_KEYS], _contents(task, graded_by)
        ),
        services_hash=fingerprint(None, _contents(task, [each.server for each in declarations])),
        wording=wording,
        inherited_graders=grader.inherited,
        caveat=no_web or no_files,
        skip_reason=skip_reason,
        online=task.network or any(each.uses_live_web for each in declarations),
    )


def _questions(task: PublishedTask, own_wording: bool) -> Questions:
    return OwnQuestions() if own_wording else CheckoutQuestions(judge_requests(task.checkout))


def _workspace(task: PublishedTask, declarations: list[Declaration]) -> dict[str, Path]:
    fixtures = task.written.get("environment", {}).get("fixtures", [])
    listed = _located(task, [*(task.listed("sandbox_files") or fixtures), *task.attachments])
    return {name: path for name, path in listed.items() if _visible(name, task, declarations)}


def _located(task: PublishedTask, names: list[str]) -> dict[str, Path]:
    """Finds each listed file: under the task's folder, or else under the checkout's root."""
    located = {}
    for name in (workspace_path(name, task.file) for name in names):
        own, shared = task.folder / name, task.checkout.root / name
        located[name] = (shared if not own.exists() and shared.exists() else own).resolve()
    return located


def _visible(name: str, task: PublishedTask, declarations: list[Declaration]) -> bool:
    """Whether the agent gets this file. A service's records would bypass its log and faults."""
    places = {task.folder.resolve() / name, task.checkout.root / name}
    if any(not places.isdisjoint(each.data) for each in declarations):
        return False
    if name in task.attachments or posixpath.basename(name) in task.prompt:
        return True
    folders = [path for each in declarations for path in each.data]
    return not any(place.is_relative_to(folder) for place in places for folder in folders)


def _libraries(task: PublishedTask, given: Collection[str]) -> list[str]:
    """What the agent needs of the published image, to draw, to edit video or to render a page."""
    # In Chinese, no space need come before a file's name.
    names = tuple(map(posixpath.basename, given))
    draws = any(not named.endswith(names) for named in _PICTURE_NAME.findall(task.prompt))
    imaging = draws or any(name.endswith(_VIDEOS) for name in names)
    renders = draws and "Playwright" in str(task.written.get("reference_solution"))
    return ["python3-PIL", "python3-cv2"] * imaging + ["python3-playwright"] * renders


def _missing(task: PublishedTask, paths: list[Path]) -> str | None:
    absent = [path for path in paths if not path.exists()]
    if not absent:
        return None
    if all(path.suffix in _VIDEOS for path in absent):
        return "the checkout lacks the task's video, which `claw fetch CHECKOUT` adds"
    names = dict.fromkeys(os.path.relpath(path, task.folder.resolve()) for path in absent)
    return f"the checkout lacks {', '.join(names)}"


def _web_problem(task: PublishedTask, declarations: list[Declaration], allowed: bool) -> str | None:
    searches = any(each.uses_live_web for each in declarations)
    if (searches or task.network) and not allowed:
        need = "search and fetch" if searches else "download a paper"
        or_omit = ", or run it without its web tools with --claw-web=omit" * bool(task.user)
        return f"the task needs the live web, to {need}; allow that with --claw-web=live{or_omit}"
    if searches and not os.environ.get("SERP_DEV_KEY"):
        return "the task's web search needs a key in SERP_DEV_KEY"
    return None


def _service_problem(declarations: list[Declaration], today: date) -> str | None:
    """Why a service cannot serve the task, or None. Starts each server once per run to see."""
    for each in declarations:
        if each.server not in _routes:
            try:
                service = _start(each, today)
            except ServiceError as error:
                return str(error)
            _routes[each.server] = service.routes
            service.close()
        for route in filter(None, [*each.routes.values(), each.audit]):
            if route.path not in _routes[each.server]:
                return f"the service {each.name} has no route {route.path}"
    return None


def _start(declaration: Declaration, today: date) -> "PublishedService":
    from pytest_claw.published.mocks.services import PublishedService

    return PublishedService(declaration, today)


def _contents(task: PublishedTask, paths: list[Path]) -> dict[str, Path | bytes]:
    """The files under `paths`, by names that stay the same when the checkout is moved."""
    files: dict[str, Path | bytes] = {}
    for name, path in (_named(path, task.checkout.root) for path in paths):
        if path.is_file():
            files[name] = path
        else:
            inside = list_files(path).items()
            files |= {f"{name}/{n}": p for n, p in inside if n not in ("grader.py", "task.yaml")}
    return files


@cache
def _named(path: Path, root: Path) -> tuple[str, Path]:
    """The real path, and its name from `root`. All tasks ask this of the files that they share."""
    real = path.resolve()
    return Path(os.path.relpath(real, root)).as_posix(), real
