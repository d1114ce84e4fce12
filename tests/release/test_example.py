import json
import subprocess
import sys
from pathlib import Path

from pytest_claw.release.candidates.candidate import read_candidates
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.task.frozen_release import read_release

BUILD = Path(__file__).parents[2] / "examples" / "release" / "build.py"


def test_all_stages_from_requests_to_a_run(bwrap, embedding_model, tmp_path):
    project = tmp_path / "project"
    done = subprocess.run(
        [sys.executable, BUILD, project], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    snapshot = SignalsFolder(project / "demand" / "2026-05-04")
    screened = json.loads(snapshot.screening_file.read_text())["candidates"]
    assert {
        name: (screened[name]["verdict"], candidate.attempts)
        for name, candidate in read_candidates(snapshot).items()
    } == {
        "access_260504_1": ("kept", 1),
        "access_260504_2": ("non-discriminating", 1),
        "billing_260504_1": ("kept", 2),
        "billing_260504_2": ("broken", 3),
    }
    assert "the solution fails" in screened["billing_260504_2"]["reason"]
    release = read_release(project / "releases" / "2026-05-04")
    ran = json.loads((project / "run" / "run.json").read_text())["tasks"]
    assert {name: task["release"] for name, task in ran.items()} == {
        "access_260504_1": release.id,
        "billing_260504_1": release.id,
    }
    assert json.loads((project / "run" / "summary.json").read_text())["results"][0]["score"] == 1
