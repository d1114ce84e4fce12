"""The wheel, as a user outside the checkout gets it."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest

from scripts.list_tasks import ROOT


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    pytest.importorskip("hatchling")
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_adds_one_package_with_every_task_file(wheel):
    assert [path.name for path in wheel.iterdir() if path.suffix != ".dist-info"] == ["pytest_claw"]

    def files(folder):
        paths = (path for path in folder.glob("tasks/**/*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in paths if path.is_file()}

    assert files(wheel / "pytest_claw/bundled") == files(ROOT)


def test_the_wheel_runs_a_starter_project_and_its_own_tasks(wheel, tmp_path, working_sandbox):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(wheel)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(wheel) in python("-c", "import pytest_claw; print(pytest_claw.__file__)")
    python("-m", "pytest_claw.cli", "init")
    assert "3 passed" in python("-m", "pytest")
    assert "3 passed" in python("-m", "pytest", "--claw-suite=bundled", "-k", "todo_handover")


def imported_modules():
    for file in [*ROOT.glob("pytest_claw/**/*.py"), *ROOT.glob("services/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_are_the_imported_ones():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = {plain(line) for lines in project["optional-dependencies"].values() for line in lines}
    required = set(map(plain, project["dependencies"]))
    providers = packages_distributions()
    # pydantic pins pydantic_core to one version, so that needs no entry of its own.
    modules = set(imported_modules()) - sys.stdlib_module_names - {"pytest_claw", "pydantic_core"}
    imported = {plain(providers.get(module, [module])[0]) for module in modules}
    # An extra may name what only the published suites' own code imports.
    assert imported - extras == required
