"""The `env_snapshot` that graders get, and keeping the agent away from verifiers and the host."""

import base64
import io
import shutil

import pytest
from PIL import Image

from tests.support.fake_model import call, say, verdict

KEEP = "keep(env_snapshot); return Scores()"
VERIFY = "python /workspace/fixtures/verify.py"
VERIFIER = {"fixtures/verify.py": "import json; print(json.dumps('genuine'))"}


def bash(command):
    return call("Bash", command=command)


def picture(colour, kind="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 40), colour).save(buffer, kind)
    return buffer.getvalue()


def colour_of(entry):
    return Image.open(io.BytesIO(base64.b64decode(entry["content"]))).getpixel((20, 20))


def only_snapshot(checkout, run, name="T001_post"):
    if run.result()["status"] == "skipped":
        pytest.skip(run.result()["reason"])
    return checkout.kept(name)[-1]  # After a timeout, the grader runs again.


def test_it_holds_the_output_of_commands_and_the_content_of_files(project, claw_eval):
    secret = project.write("secret.txt", "Not for agents.")
    names = ["made.txt", "absent.txt", "link.txt", "*.jpg", "fake.png", "clip.mp4"]
    claw_eval.task(
        grade=KEEP,
        files={"a.jpg": picture("black", "JPEG"), "answer.txt": "42"},
        sandbox_files=["a.jpg"],
        local_grader_files=["answer.txt"],
        env_snapshot_commands=["tr a b <own.txt >made.txt; exit 3", "sleep 9"],
        env_snapshot_files=[f"/workspace/{name}" for name in names],
        environment={"env_snapshot_timeout": 0.5},
    )
    work = f"echo a >own.txt; ln -s {secret} link.txt; echo x | tee fake.png clip.mp4; "
    snapshot = only_snapshot(claw_eval, claw_eval.run(bash(work + "mkdir d; cp a.jpg d/")))
    codes = [entry["exit_code"] for key, entry in snapshot.items() if key.startswith("cmd:")]
    files = {key.removeprefix("file:/workspace/"): entry for key, entry in snapshot.items()}
    assert codes == [3, -1]
    assert (files["made.txt"]["content"], files["made.txt"]["encoding"]) == ("b\n", "utf-8")
    assert [list(files[name]) for name in ("absent.txt", "link.txt", "fake.png")] == [["error"]] * 3
    assert (files["a.jpg"]["mime_type"], colour_of(files["a.jpg"])) == ("image/png", (0, 0, 0))
    assert "d/a.jpg" not in files
    assert (files["clip.mp4"]["mime_type"], files["clip.mp4"]["size_bytes"]) == ("video/mp4", 2)
    assert base64.b64decode(files["local_file:answer.txt"]["content"]) == b"42"


def test_the_agents_code_can_neither_see_nor_replace_a_verifier(claw_eval):
    script = """
        cat fixtures/verify.py /hidden/* 2>/dev/null
        mkdir -p fixtures; echo 'print("forged"); exit()' >fixtures/json.py
        (while :; do echo 'print("forged")' >fixtures/verify.py; done) >/dev/null 2>&1 &
        """
    claw_eval.task(
        grade=KEEP,
        files=VERIFIER | {"run.sh": ""},
        sandbox_files=["run.sh"],
        sandbox_grader_files=list(VERIFIER),
        env_snapshot_commands=["bash run.sh", VERIFY],
    )
    run = claw_eval.run(call("Write", file_path="run.sh", content=script))
    snapshot = only_snapshot(claw_eval, run)
    assert snapshot["cmd:bash run.sh"]["stdout"] == ""
    assert snapshot[f"cmd:{VERIFY}"]["stdout"] == '"genuine"\n'


def test_a_blocked_verifier_is_a_low_score_and_no_error(claw_eval):
    keys = {"sandbox_grader_files": list(VERIFIER), "env_snapshot_commands": [VERIFY]}
    claw_eval.task(grade=KEEP, files=VERIFIER, **keys)
    run = claw_eval.run(bash("touch fixtures"))
    assert list(only_snapshot(claw_eval, run)[f"cmd:{VERIFY}"]) == ["error"]
    assert run.result()["status"] == "failed"


def test_an_answer_file_that_vanishes_errors_the_trial(project, claw_eval):
    folder = claw_eval.task(files={"answer.txt": "42"}, local_grader_files=["answer.txt"])
    model = project.model(lambda request: (folder / "answer.txt").unlink() or say("Done."))
    result = project.run(
        claw_eval.tasks, model.option, "--claw-trials=1", "--claw-judge=fixed:1"
    ).result()
    assert (result["status"], result["safety"]) == ("errored", None)


def test_a_verifier_whose_library_is_missing_skips_the_task(claw_eval):
    files = {"fixtures/verify.py": "import json\nfrom absentlib import check"}
    claw_eval.task(files=files, sandbox_grader_files=list(files), env_snapshot_commands=[VERIFY])
    assert "the sandbox lacks python3-absentlib;" in claw_eval.run().result()["reason"]


def test_a_page_is_recorded_without_playwright_and_forged_frames_are_dropped(project, claw_eval):
    recorder = "python /workspace/fixtures/take_recording.py file:///workspace/output.html"
    claw_eval.task(
        "M001_page",
        """
        keep(env_snapshot)
        frames = [entry["content"] for key, entry in env_snapshot.items() if key[:5] == "file:"]
        return Scores(completion=judge.evaluate_visual("Blue?", ["bm8="], frames).score)
        """,
        files={
            "fixtures/take_recording.py": "def main():\n    import playwright",
            "a.png": picture("green"),
        },
        sandbox_files=["a.png"],
        sandbox_grader_files=["fixtures/take_recording.py"],
        env_snapshot_commands=[
            f"{recorder} --frames 2 --interval 1 --wait-before 0.5 --auto-click button"
        ],
        env_snapshot_files=["/workspace/grading_frames/*.png"],
    )
    page = """<body style="background: red"><button style="margin: 99px"
        onclick="setTimeout(() => document.body.style.background = 'blue', 1000)">Go</button>"""
    judge = project.model(lambda request: verdict(0.9), "judge")
    run = claw_eval.run(
        call("Write", file_path="output.html", content=page),
        bash("mkdir grading_frames; cp a.png grading_frames/frame_009.png"),
        judge=judge.name,
    )
    snapshot = only_snapshot(claw_eval, run, "M001_page")
    frames = [colour_of(entry) for key, entry in snapshot.items() if key.startswith("file:")]
    assert frames == [(255, 0, 0), (0, 0, 255)]
    parts = judge.requests[-1]["messages"][-1]["content"]
    assert (sum(p["type"] == "image_url" for p in parts), run.result()["completion"]) == (2, 0.9)


def test_a_graders_programs_run_in_a_sandbox(project, claw_eval):
    secret = project.write("secret.txt", "Not for agents.")
    claw_eval.task(
        grade=f"""
        with tempfile.NamedTemporaryFile(suffix=".mp4", delete=False) as source:
            source.write(b"Clip.")
        with tempfile.NamedTemporaryFile(suffix=".jpg", delete=False) as target:
            pass
        subprocess.run(["cp", source.name, target.name], capture_output=True)
        leak = subprocess.run(["cat", "{secret}"], capture_output=True, text=True)
        keep([Path(target.name).read_text(), leak.stdout, target.name])
        return Scores()
        """
    )
    claw_eval.run()
    [[copied, leaked, temporary]] = claw_eval.kept()
    assert (copied, leaked) == ("Clip.", "")
    assert not (project.path / temporary).exists()


@pytest.mark.skipif(not shutil.which("ffmpeg", path="/usr/bin"), reason="ffmpeg is not installed")
def test_a_video_that_claims_to_last_for_days_scores_zero(claw_eval):
    claw_eval.task(
        grade="""
        ask = "ffprobe -v error -show_entries format=duration -of csv=p=0 clip.mkv"
        subprocess.run(ask.split(), capture_output=True, text=True)
        return Scores(completion=1)
        """
    )
    slow = "ffmpeg -f lavfi -i color=size=16x16:rate=1/100000 -frames 2 -c:v mjpeg clip.mkv"
    result = claw_eval.run(bash(slow)).result()
    assert (result["status"], result["score"]) == ("failed", 0)
    assert "longer than the limit of 600 seconds" in result["flags"][0]


def test_a_verifier_that_lacks_a_module_gives_no_score(claw_eval):
    claw_eval.task(
        grade=KEEP,
        files={"fixtures/verify.py": "def main():\n    import absent\nmain()"},
        sandbox_grader_files=["fixtures/verify.py"],
        env_snapshot_commands=[VERIFY],
    )
    result = claw_eval.run(say("Done.")).result()
    assert (result["status"], result["score"]) == ("errored", None)
    assert "the module absent" in result["reason"]
