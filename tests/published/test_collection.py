"""Recognising, labelling and checking published tasks."""

import subprocess
import sys

import pytest

from pytest_claw.errors import InputError
from pytest_claw.formats import read_task
from pytest_claw.published.loading import load_published
from tests.published.checkout import service
from tests.support.fake_model import call

DIALOGUE = {"enabled": True, "persona": "You are Bo.", "max_rounds": 2}


@pytest.mark.parametrize(
    ("name", "keys", "labels"),
    [
        ("T001_a", {"difficulty": "easy", "category": "Finance"}, ("general", "easy", "finance")),
        ("T056_a", {"difficulty": "hard", "category": "multimodal"}, ("general", "hard", "")),
        ("M001_a", {"category": "video_edit"}, ("multimodal", "code", "video_edit")),
        ("M036_video_a", {"category": "multimodal"}, ("multimodal", "video", "")),
        ("M099_a", {"category": "multimodal"}, ("multimodal", "doc-image", "")),
        ("C04zh_a", {"user_agent": DIALOGUE, "tags": ["general"]}, ("multi-turn", "stem", "")),
    ],
)
def test_claw_eval_labels(claw_eval, name, keys, labels):
    task = read_task(claw_eval.task(name, **keys))
    assert (task.group, task.category, task.family) == labels
    assert (task.protocol, task.tags) == ("claw-eval", [])


@pytest.mark.parametrize(
    ("name", "family", "surface"),
    [("CTB_W03_a", "shell", "workspace"), ("CTB_A01_a", "data", "service"), ("x", "", "service")],
)
def test_live_labels(live, name, family, surface):
    task = read_task(live.task(name))
    assert (task.family, task.surface, task.protocol) == (family, surface, "live")


def test_both_suites_in_one_run_keep_their_protocols(project, claw_eval, live):
    claw_eval.task("T001_books", "return Scores(completion=0.75)", category="finance")
    live.task("CTB_FIN_01_books", "return Scores(completion=0.75)")
    live.task("CTB_HR_01_leave")
    run = project.run(claw_eval.tasks, live.tasks, "--claw-agent=idle", "-k", "finance")
    assert [(r["task"], r["score"], r["status"]) for r in run.results] == [
        ("CTB_FIN_01_books", 0.75, "failed"),
        *[("T001_books", 0.8, "passed")] * 3,
    ]
    assert not list(project.path.glob("*/[st]*/**/__pycache__"))


def test_collection_imports_no_heavy_library(claw_eval):
    code = (
        "import sys, pathlib; from pytest_claw.formats import read_task; "
        "read_task(pathlib.Path(sys.argv[1])); "
        "print({'fastapi', 'jsonschema', 'flask'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, claw_eval.mail_task()])
    assert printed.strip() == b"set()"


def test_a_link_to_a_task_finds_its_checkout(project, claw_eval):
    (project.path / "subset").mkdir()
    (project.path / "subset/T001_post").symlink_to(claw_eval.mail_task())
    model = project.model(lambda request: call("gmail_send", to="ann"))
    run = project.run("subset", model.option, "--claw-judge=fixed:1", "--claw-trials=1")
    assert run.result()["score"] == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"prompt": {"language": "en"}}, "`prompt` lacks the key 'text'"),
        ({"environment": {"mock_today": "soon"}}, "mock_today"),
        ({"environment": {"max_turns": "many"}}, "must be a whole number"),
        ({"prompt": {"text": "Hi", "attachments": ["../key"]}}, "outside /workspace"),
    ],
)
def test_a_bad_definition_is_named(claw_eval, keys, words):
    with pytest.raises(InputError, match=f"task.yaml.*{words}"):
        read_task(claw_eval.task(**keys))


def test_a_task_outside_a_checkout_is_refused(project):
    file = project.write("loose/task.yaml", "task_id: a\ntask_name: b\nprompt: {text: Hi}")
    with pytest.raises(InputError, match="Keep it in its checkout"):
        read_task(file.parent)


def test_empty_keys_mean_none_but_a_tools_null_stays(claw_eval):
    task = read_task(claw_eval.mail_task(sandbox_files=None, environment={"mock_today": None}))
    assert (task.listed("sandbox_files"), task.today) == ([], None)
    assert task.listed("tools")[0]["input_schema"]["properties"]["to"]["default"] is None


@pytest.mark.parametrize(
    ("prompt", "given", "needs"),
    [
        ("Save a chart as /workspace/out.PNG.", "a.pdf", True),
        ("Who scores first?", "match.webm", True),
        ("请看地铁1.png并写出路线", "地铁1.png", False),
        ("Write clock.html.", "a.txt", False),
    ],
)
def test_drawing_and_video_need_the_published_images_libraries(claw_eval, prompt, given, needs):
    files = {f"fixtures/{given}": "x"}
    task = read_task(claw_eval.task(files=files, sandbox_files=[*files], prompt={"text": prompt}))
    run, regrade = (load_published(task, regrading=r) for r in (False, True))
    assert run.task.requires == ["python3-PIL", "python3-cv2"] * needs
    assert (regrade.task.requires, regrade.inputs_hash) == ([], run.inputs_hash)


def test_what_cannot_run_is_skipped_before_any_model_call(project, claw_eval, monkeypatch):
    claw_eval.task("M001_video", sandbox_files=["fixtures/video.mp4"])
    claw_eval.task("M002_paper", category="doc_extraction")
    claw_eval.task("T003_log", sandbox_files=["logs/a.log"])
    claw_eval.task("T004_verifier", sandbox_grader_files=["verify.py"])
    claw_eval.task("T005_web", **service("web_real", {"web_search": "/web/search"}))
    claw_eval.mail_task("T006_route", **service("gmail", {"gmail_burn": "/gmail/burn"}, **{
        "GMAIL_FIXTURES": "tasks/T006_route/fixtures/gmail/inbox.json"
    }))  # fmt: skip
    claw_eval.task("T007_server", **service("broken", {}))
    claw_eval.write("mock_services/broken/server.py", "import no_such_library")
    run = claw_eval.run()
    wanted = [
        "lacks the task's video",
        "to download a paper; allow that with --claw-web=live",
        "lacks logs/a.log",
        "lacks verify.py",
        "to search and fetch; allow that with --claw-web=live",
        "has no route /gmail/burn",
        "No module named 'no_such_library'",
    ]
    assert run.column("status") == ["skipped"] * 7
    for words, reason in zip(wanted, run.column("reason"), strict=True):
        assert words in reason
    assert claw_eval.model.requests == []
    assert "cover 0 of 7 tasks" in run.output


def test_a_model_without_vision_skips_a_task_with_a_picture(project, claw_eval):
    claw_eval.task(prompt={"text": "Look.", "attachments": ["a.png"]}, files={"a.png": b"x"})
    model = project.model()
    project.write("claw.yaml", {"models": {"m": {"model": model.name, "vision": False}}})
    run = project.run(claw_eval.tasks, "--claw-model=m", "--claw-judge=fixed:1")
    assert set(run.column("status")) == {"skipped"}
    assert model.requests == []


def test_a_broken_grader_is_a_usage_error(claw_eval):
    claw_eval.task(files={"grader.py": "class Grader: pass"})
    claw_eval.run().assert_refused("grader.py", "no subclass of AbstractGrader")
