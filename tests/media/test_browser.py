import json

import pytest

from tests.media.samples import RED, opened

MOVERS = """<!doctype html><body style="margin:0">
<style>@keyframes go { to { transform: translateX(1000px) } }
div, svg, img, canvas { display: block; height: 20px } div { width: 10px; background: red }</style>
<div style="animation: go 10s linear"></div>
<div id="timer"></div>
<svg width="1100"><rect width="10" height="20" fill="red">
  <animate attributeName="x" from="0" to="1000" dur="10s"/></rect></svg>
<canvas id="canvas" width="1100" height="20"></canvas>
<p id="dice"></p>
<script>
let ticks = 0; setInterval(() => timer.style.marginLeft = ++ticks * 10 + 'px', 100);
const pen = canvas.getContext('2d'); pen.fillStyle = 'red';
(function draw() {
  pen.clearRect(0, 0, 1100, 20); pen.fillRect(Math.round(performance.now() / 10), 0, 10, 20);
  requestAnimationFrame(draw);
})();
dice.textContent = Math.random() + Date();
</script>"""


def left_edges(content):
    picture = opened(content)
    rows = ([picture.getpixel((x, y)) for x in range(1100)] for y in (10, 30, 50, 70))
    return [row.index(RED) for row in rows]


def test_every_kind_of_animation_runs_on_one_repeatable_clock(box, use):
    box.write_bytes("a.html", MOVERS.encode())
    first, second = (use("BrowserScreenshot", url="a.html", wait_seconds=3) for _ in range(2))
    for image, x in zip(first.images + second.images, (0, 100, 200, 300) * 2, strict=True):
        assert left_edges(image) == pytest.approx([x] * 4, abs=1)
    assert first.body["images"][1] == "The page at 1 s"
    assert first.body == second.body  # The text has a random number and the date.


def test_chinese_is_drawn_and_a_still_page_is_one_picture(box, use):
    page = "<title>你好</title><body style='margin:0;font-size:100px;line-height:1'>一國"
    box.write_bytes("中 文.html", page.encode())
    reply = use("BrowserScreenshot", url="/workspace/中 文.html")
    assert (reply.body["title"], reply.body["images"]) == (
        "你好",
        ["The page at 0, 0.6667, 1.333, 2 s"],
    )
    [picture] = map(opened, reply.images)
    one, country = (
        sum(picture.crop((x, 0, x + 100, 100)).convert("L").histogram()[:128]) for x in (0, 100)
    )
    assert 0 < 3 * one < country  # Missing glyphs would be two equal boxes.


def test_a_lone_surrogate_does_not_reach_the_model(box, use):
    box.write_bytes("a.html", rb"<script>document.title = 'a\ud83d'; throw '\ud83d'</script>")
    body = use("BrowserScreenshot", url="a.html", wait_seconds=0).body
    assert body["title"] == "a?"
    assert "\ud83d" not in json.dumps(body, ensure_ascii=False)


def test_a_page_from_the_agents_server_is_shown_with_its_errors(box, use):
    box.write_bytes("data.json", b'"from the server"')
    script = "document.body.append(await (await fetch('data.json')).json()); alert(1); oops()"
    box.write_bytes(
        "index.html", f"<body style='height:2500px'><script type=module>{script}</script>".encode()
    )
    assert "ERR_CONNECTION_REFUSED" in use("BrowserScreenshot", url="localhost:8123").body["error"]
    box.run(
        "python3 -m http.server 8123 &>/dev/null &"
        "until : <>/dev/tcp/localhost/8123; do sleep .02; done"
    )
    reply = use("BrowserScreenshot", url="http://localhost:8123", full_page=True)
    assert reply.body["text"] == "from the server"
    assert "oops is not defined" in reply.body["errors"][0]
    assert [opened(image).height for image in reply.images] == [2000, 516]
    assert use("BrowserScreenshot", url="localhost:8123/none").body["http_status"] == 404


def test_a_page_that_hangs_is_an_error_and_leaves_nothing(box, use):
    box.write_bytes("a.html", b"<script>while (true);</script>")
    assert use("BrowserScreenshot", url="a.html", seconds=1.5).status == 408
    assert "ERR_FILE_NOT_FOUND" in use("BrowserScreenshot", url="b.html").body["error"]
    gone = "while grep -qs 'user-data-di[r]' /proc/*/cmdline; do sleep .05; done; ls -A /tmp"
    result = box.run(gone, timeout=20)
    assert (result.exit_code, result.stdout) == (0, "")
