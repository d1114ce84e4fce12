"""The `media` fixture, in real trials."""

import pytest

from tests.media.samples import BLUE, RED, numbered_pdf, opened, plain
from tests.media.test_loop import pictures_in
from tests.support.fake_model import verdict

pytestmark = pytest.mark.usefixtures("media_backend")

APP = """<!doctype html><body style="margin:0">
<style>#box { width: 40px; height: 40px; background: red; transition: margin-left 2s linear }
#box:hover { background: blue }</style>
<div id="box"></div><p hidden>Go</p><p>Go on</p>
<button onclick="box.style.marginLeft = '200px'; score++"><b>Go</b></button>
<form onsubmit="out.textContent = who.value + size.value + level.value; return false">
<input id="who" value="old">
<select id="size"><option value="s">Small<option value="l">Large</select>
<input id="level" type="range" style="width: 200px"></form><p id="out"></p>
<p id="card" draggable="true">Card</p>
<p id="bin" ondragover="return false" ondrop="this.append(' is full')">Bin</p>
<script>
let score = 0;
Element.prototype.getBoundingClientRect = () => ({x: 999});
</script>"""


def shell(command):
    return f"def solve(env):\n    env.call('Bash', command={command!r})\n"


def graded(project, grader, files, command="true", *options):
    project.task(grader=grader, solution=shell(command), files=files)
    return project.run("tasks", "--claw-trials=1", *options)


def scores(run):
    return {name: (item["status"], item["score"]) for name, item in run.items().items()}


def test_pages_are_measured_and_used(project):
    grader = """
    @rubric
    def moves_after_a_click(media):
        page = media.open("app.html", width=600, height=400)
        assert page.element("#box")["x"] == 0
        page.click("text=go")
        page.advance(1)
        assert page.element("#box")["x"] == pytest.approx(100, abs=0.1)
        assert page.evaluate("const b = box.getBoundingClientRect(); b")["width"] == 40
        assert page.evaluate("score", page_globals=True) == 1
        assert page.evaluate("new Promise(done => setTimeout(done, 100, 7))") == 7
        page.hover("#box")
        assert page.style("#box", "background-color") == "rgb(0, 0, 255)"
        picture = page.screenshot()
        assert (media.size(picture), media.color(picture, 130, 20)) == ((600, 400), (0, 0, 255))

    @rubric
    def takes_input_when_served(media):
        page = media.open("localhost:8000/app.html", serve="python3 -m http.server")
        page.fill("#size", "Large")
        page.drag("#level", (1200, 0))
        page.fill("#who", "Li 李.")
        page.press("Enter")
        assert page.element("#out")["text"] == "Li 李.l100"
        page.drag("#card", "#bin")
        assert "Bin is full" in page.text
        assert page.errors == []
    """
    run = graded(project, grader, {"workspace/app.html": APP})
    assert run.result()["score"] == 1, run.output
    [shot] = [e for e in run.items()["moves_after_a_click"]["evidence"] if "images" in e]
    assert opened((run.folder / "images" / shot["images"][0]).read_bytes()).size == (600, 400)


def test_an_edited_video_is_compared_with_the_original(project, clock):
    grader = """
    @rubric
    def is_the_right_clip(media):
        assert media.video("in.mp4").duration == 3
        assert not media.video("in.mp4").has_audio
        frame = media.frame("in.mp4", 1)
        assert media.difference(frame, media.reference.frame("in.mp4", 5)) < 0.01
        assert media.difference(frame, media.reference.frame("in.mp4", 1)) > 0.05
        assert len(set(media.frames("in.mp4", 2))) == 2

    @rubric
    def reads_a_pdf(media):
        assert media.pdf_text("a.pdf") == ["Page 1", "Page 2"]
        assert media.pdf_page("a.pdf", 2) == media.reference.pdf_page("/hidden/b.pdf", 2)
    """
    files = {"workspace/in.mp4": clock, "workspace/a.pdf": numbered_pdf(2)}
    files["hidden/b.pdf"] = numbered_pdf(3)
    run = graded(project, grader, files, "ffmpeg -ss 4 -t 3 -i in.mp4 o.mp4 && mv o.mp4 in.mp4")
    assert run.result()["score"] == 1, run.output


def test_an_agent_cannot_pass_by_showing_the_reference(project):
    grader = """
    @pytest.fixture
    def wanted(media):
        return media.reference.screenshot("/hidden/page.html", at=0)

    @rubric
    def page(media, wanted):
        assert media.color(wanted, 30, 30) == (255, 0, 0)
        return 1 - bool(media.difference(media.screenshot("page.html", at=0), wanted))

    @rubric
    def link(media):
        media.image("link.png")

    @rubric
    def named_path(media):
        media.image("/hidden/ref.png")
    """
    page = "<img src='file:///hidden/ref.png'>"
    files = {"hidden/ref.png": plain(RED), "hidden/page.html": page, "workspace/page.html": page}
    run = graded(project, grader, files, "ln -s /hidden/ref.png link.png")
    assert scores(run) == dict.fromkeys(("page", "link", "named_path"), ("scored", 0))
    assert run.items()["page"]["message"] == ""
    assert "media.reference" in run.items()["named_path"]["message"]


def test_broken_work_fails_its_item_and_never_errors_the_trial(project, clock):
    checks = {
        "missing_page": "media.open('none.html')",
        "missing_button": "media.open('a.html').click('button')",
        "script_throws": "media.open('a.html').evaluate('document.querySelector(`b`).id')",
        "dead_server": "media.open('localhost:8000', serve='python3 app.py')",
        "broken_svg": "media.image('a.svg')",
        "broken_image": "media.image('a.png')",
        "not_a_video": "media.video('still.mp4')",
        "not_a_pdf": "media.pdf_text('a.html')",
        "late_frame": "media.reference.frame('a.mp4', 11)",
        "no_range": "media.overlap([1, 'soon'], [1, 2])",
    }
    grader = "".join(f"@rubric\ndef {name}(media):\n    {c}\n" for name, c in checks.items())
    files = {"a.html": "Hi", "a.svg": "<svg><g></svg>", "a.png": plain(RED)[:40]}
    files |= {"still.mp4": plain(RED), "a.mp4": clock}
    run = graded(project, grader, {f"workspace/{name}": each for name, each in files.items()})
    assert scores(run) == dict.fromkeys(checks, ("scored", 0))
    assert (run.result()["status"], run.result()["flags"]) == ("failed", [])


def test_a_missing_reference_is_a_task_error(project):
    run = graded(
        project, "@rubric\ndef item(media):\n    media.reference.image('/hidden/a.png')", {}
    )
    assert run.result()["status"] == "errored"
    assert "'/hidden/a.png': No such file" in run.result()["reason"]


def test_the_judge_gets_only_valid_pictures(project):
    grader = """
    @rubric
    def alike(media, judge, snapshot):
        drawings = [media.image("a.svg"), media.image(snapshot.read_bytes("a.svg"))]
        return judge.score("Alike", "Drawn:", drawings, snapshot.read_bytes("wide.png"))

    @rubric
    def not_a_picture(judge, snapshot):
        return judge.score("Nice", snapshot.read_bytes("fake.png"))
    """
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" style="background:blue"/>'
    files = {"a.svg": svg, "wide.png": plain(RED, (9000, 450)), "fake.png": b"\x89PNG nothing"}
    judge = project.model(lambda request: verdict(0.5))
    workspace = {f"workspace/{name}": content for name, content in files.items()}
    run = graded(project, grader, workspace, "true", f"--claw-judge={judge.name}")
    assert scores(run) == {"alike": ("scored", 0.5), "not_a_picture": ("raised", 0)}
    [request] = judge.requests
    sent = [(p.size, p.getpixel((9, 9))) for p in map(opened, pictures_in(request["messages"]))]
    assert sent == [((90, 60), BLUE), ((90, 60), BLUE), ((2000, 100), RED)]
