"""Pictures on their way to a model, over real HTTP."""

import base64
import json
from itertools import pairwise

import pytest
from PIL import Image

from pytest_claw.agents.pictures import MAX_PICTURES, TOO_OLD, UNSEEN, ImageWindow
from pytest_claw.evidence.images import ImageStore
from tests.media.samples import BLUE, RED, encoded, number_in, numbered_pdf, opened, plain
from tests.support.fake_model import call, calls, fail, say, turn

pytestmark = pytest.mark.usefixtures("media_backend")

ANSWERS = "@rubric\ndef answers(trace):\n    assert trace.answer == 'Red.'"
NO_IMAGES = fail(400, {"error": {"message": "Image input is not supported by this model."}})


def pictures_in(messages):
    parts = [p for m in messages if isinstance(m.get("content"), list) for p in m["content"]]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [base64.b64decode(url.partition(",")[2]) for url in urls]


def reader(request):
    return call("Read", file_path="a.png") if turn(request) == 0 else say("Red.")


def run_with(project, script, files=None, **definition):
    files = files or {"workspace/a.png": plain(RED)}
    project.task(grader=ANSWERS, files=files, **definition)
    model = project.model(script)
    return model, project.run(model.option, "--claw-trials=1")


def test_a_huge_picture_follows_both_tool_messages_scaled_down(project):
    both = calls(call("Read", file_path="a.png"), call("Bash", command="echo two"))
    huge = {"workspace/a.png": encoded(Image.new("L", (9000, 4500), 77))}
    model, run = run_with(project, lambda r: say("Red.") if turn(r) else both, huge)
    messages = model.requests[1]["messages"]
    assert [m["role"] for m in messages[2:]] == ["assistant", "tool", "tool", "user"]
    assert all(isinstance(m["content"], str) for m in messages[3:5])
    [sent] = pictures_in(messages[5:])
    assert opened(sent).getcolors() == [(2000 * 1000, (77, 77, 77))]
    assert opened(sent).size == (2000, 1000)
    [stored] = (run.folder / "images").iterdir()
    assert run.trace()["messages"][5]["content"][-1] == {"type": "image", "image": stored.name}
    assert stored.read_bytes() == sent


def test_attachments_come_with_the_prompt(project):
    files = {"a.png": plain(RED), "b.pdf": numbered_pdf(2), "c.md": "\ufeff你好", "d.zip": b"PK\0"}
    files["e.jpg"] = b"broken"
    workspace = {f"workspace/{name}": content for name, content in files.items()}
    model, run = run_with(project, lambda r: say("Red."), workspace, attachments=list(files))
    red, *pages = pictures_in(model.requests[0]["messages"])
    assert (opened(red).getpixel((9, 9)), list(map(number_in, pages))) == (RED, [1, 2])
    words = " ".join(part.get("text", "") for part in model.requests[0]["messages"][1]["content"])
    for expected in (
        "Page 2",
        "<attachment>\n你好",
        "d.zip (3 bytes)",
        "e.jpg\nIt cannot be shown",
    ):
        assert expected in words
    assert run.result()["status"] == "passed"


def test_a_model_with_a_low_picture_limit_gets_the_newest_ones(project, clock):
    def script(request):
        if len(pictures_in(request["messages"])) > 3:
            return fail(400, {"error": {"message": "At most 3 images may be provided."}})
        return say("Red.") if turn(request) else call("ReadMedia", path="a.mp4", end_time=7)

    model, run = run_with(project, script, {"workspace/a.mp4": clock})
    last = model.requests[-1]["messages"]
    assert list(map(number_in, pictures_in(last))) == [60, 70]
    assert json.dumps(last).count(TOO_OLD) == 6
    assert run.result()["status"] == "passed"
    assert "notes stood in" in run.result()["flags"][0]


@pytest.mark.parametrize(("vision", "status"), [(False, "passed"), (True, "errored")])
def test_a_model_that_refuses_all_pictures_gets_notes_or_is_not_scored(project, vision, status):
    model, run = run_with(
        project, lambda r: NO_IMAGES if pictures_in(r["messages"]) else reader(r), vision=vision
    )
    assert run.result()["status"] == status
    if vision:
        assert "vision: false" in run.result()["reason"]
    else:
        assert UNSEEN in model.requests[-1]["messages"][-1]["content"]


def test_a_refused_picture_of_the_agents_does_not_error_the_trial(project):
    def script(request):
        colors = [opened(each).getpixel((0, 0)) for each in pictures_in(request["messages"])]
        return NO_IMAGES if RED in colors else reader(request)

    assert run_with(project, script, vision=True)[1].result()["status"] == "passed"


def test_a_model_without_vision_or_a_missing_program_skips_before_any_call(project):
    model = project.model(reader)
    project.write(
        "claw.yaml", {"models": {"blind": {"model": "m", "base_url": model.url, "vision": False}}}
    )
    picture = {"workspace/a.png": plain(RED)}
    judged = "@rubric\ndef red(media, judge):\n    return judge.score('Red', media.image('a.png'))"
    project.task("attached", ANSWERS, files=picture, attachments=["a.png"])
    project.task("judged", judged, files=picture)
    project.task("lacking", ANSWERS, requires=["chromium", "no-such-program"])
    run = project.run("--claw-model=blind", "--claw-trials=1")
    assert (run.column("status"), model.requests) == (["skipped"] * 3, [])
    assert run.result("attached")["reason"] == "blind cannot see images"
    assert "the judge blind cannot see images" in run.result("judged")["reason"]
    assert "`apt install no-such-program`" in run.result("lacking")["reason"]


def test_a_long_trial_keeps_its_attachment_and_newest_pictures(tmp_path):
    store = ImageStore(tmp_path)
    album, requests = ImageWindow(store), []

    def message(color):
        return {"role": "user", "content": [{"type": "image", "image": store.add(plain(color))}]}

    messages = [{"role": "system", "content": ""}, message(BLUE)]
    for shade in range(100):
        messages.append(message((shade, 0, 0)))
        requests.append(request := album.request(messages))
        pictures = pictures_in(request)
        assert len(pictures) <= MAX_PICTURES
        assert (pictures[0], pictures[-1]) == (plain(BLUE), plain((shade, 0, 0)))
        assert len(pictures) + json.dumps(request).count(TOO_OLD) == shade + 2
    cache_misses = sum(a != b[:-1] for a, b in pairwise(requests))
    assert cache_misses == 3
