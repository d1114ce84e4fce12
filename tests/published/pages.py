"""Pages of different kinds that start to move when their button is clicked, and filming them."""

from contextlib import closing

from pytest_claw.published.grading import page_recording
from pytest_claw.sandbox.protocol import SandboxSpec

OPTIONS = "--frames 10 --interval 0.5 --wait-before 2 --auto-click button"
_COUNTING = "let n = 0; setInterval(() => show(++n), 100)"


def _page(play=_COUNTING, button="", before="", style="", setup=""):
    return f"""<!doctype html><style>{style}</style>
    <h1 id="out" style="position: fixed; top: 0; right: 99px">still</h1>{before}
    <button {button} onclick="play()">Play</button>
    <script>const show = text => out.textContent = text;
    function play() {{ {play} }} {setup}</script>
    """


PAGES = {
    "audio clock": _page(
        """const audio = new AudioContext();
        audio.resume().then(function draw() {
            show(audio.currentTime.toFixed(1)); requestAnimationFrame(draw) })"""
    ),
    "oscillator's onended": _page(
        """const audio = new AudioContext();
        (function note(n) {
            const tone = audio.createOscillator(); show(n); tone.connect(audio.destination);
            tone.onended = () => note(n + 1); tone.start();
            tone.stop(audio.currentTime + 0.2) })(0)"""
    ),
    "buffer's ended event": _page(
        """const audio = new AudioContext(), buffer = audio.createBuffer(1, 8000, 40000);
        (function note(n) {
            const sound = new AudioBufferSourceNode(audio, {buffer}); show(n);
            sound.connect(audio.destination);
            sound.addEventListener("ended", () => note(n + 1)); sound.start() })(0)"""
    ),
    "suspended audio": _page(
        """const audio = new AudioContext();
        audio.suspend().then(() => setInterval(() => show(Math.floor(audio.currentTime)), 100))"""
    ),
    "button that slides in": _page(
        style="button { animation: in 1.2s } @keyframes in { from { translate: -900px } }"
    ),
    "button enabled late": _page(
        button="disabled id=go", setup="setTimeout(() => go.disabled = false, 900)"
    ),
    "button below the fold": _page(
        before='<div style="height: 3000px"></div>', style="html { scroll-behavior: smooth }"
    ),
    "button under a splash": _page(
        before='<div id="splash" style="position: fixed; inset: 0; background: navy"></div>',
        setup="setTimeout(() => splash.remove(), 1500)",
    ),
    "CSS animation": _page(
        'out.style.animation = "go 90s linear"', style="@keyframes go { to { translate: -900px } }"
    ),
    "nothing to play": _page(""),
}


def film(backend, page):
    command = f"python /workspace/take_recording.py file:///workspace/output.html {OPTIONS}"
    with closing(backend.start(SandboxSpec("film"))) as sandbox:
        sandbox.write_bytes("output.html", page.encode())
        outcome = page_recording.record(page_recording.parse(command), sandbox, 120)
        assert outcome["exit_code"] == 0, outcome
        return [sandbox.read_bytes(f"grading_frames/frame_{n:03}.png", 10**7) for n in range(10)]
