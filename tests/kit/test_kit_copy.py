import shutil

import pytest

from pytest_claw.errors import InputError
from pytest_claw.kit import filler
from pytest_claw.release.kit_copy import include_kit
from pytest_claw.task.code import generated_files
from scripts.list_tasks import ROOT


def test_a_task_with_its_own_kit_keeps_its_data_through_an_upgrade(tmp_path, monkeypatch):
    source = ROOT / "tasks/engineer_offboarding"
    copy = shutil.copytree(source, tmp_path / source.name)
    before = generated_files(source, 0)
    include_kit(copy)
    monkeypatch.setattr(filler, "POSTS", 261)
    assert generated_files(copy, 0) == before != generated_files(source, 0)


def test_a_task_that_does_not_import_the_kit_stays_as_it_is(tmp_path):
    files = {"grader.py": "import json\n", "workspace/a.py": "from pytest_claw.kit import near\n"}
    (tmp_path / "workspace").mkdir()
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    include_kit(tmp_path)
    found = {p.relative_to(tmp_path).as_posix(): p.read_text() for p in tmp_path.rglob("*.py")}
    assert found == files


@pytest.mark.parametrize("code", ["import pytest_claw.kit.filler", "from pytest_claw import kit"])
def test_an_import_that_would_reach_the_installed_kit_is_refused(tmp_path, code):
    (tmp_path / "grader.py").write_text(code)
    with pytest.raises(InputError, match=r"grader\.py: a release cannot follow this import"):
        include_kit(tmp_path)
