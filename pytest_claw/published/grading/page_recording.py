"""Does the work of Claw-Eval's `take_recording.py`, which needs Playwright, with our own browser.

Its clock is virtual, so a busy machine gives the same frames as an idle one.
"""

import json
import re
import shlex
from contextlib import closing
from typing import Any, NamedTuple

from pytest_claw.grading.recording import note
from pytest_claw.media import gestures, pictures
from pytest_claw.media.browser import Browser
from pytest_claw.media.confined import MediaError, untrusted_output
from pytest_claw.sandbox.protocol import Sandbox

FRAMES = "/workspace/grading_frames"

_IDLE_SECONDS = 0.5
"""The script waits until the network has been idle for so long."""
_CLICK_SECONDS = 5
_COMMAND = re.compile(r"python3? \S*/take_recording\.py ([^;&|<>]+)")
_DEFAULTS = {
    "--frames": "10",
    "--interval": "0.5",
    "--wait-before": "2",
    "--width": "1080",
    "--height": "720",
    "--output-dir": FRAMES,
    "--auto-click": "",
}


class RecordingCommand(NamedTuple):
    url: str
    options: dict[str, str]


def parse(command: str) -> RecordingCommand | None:
    """Parses a call of the script. None for other commands, and for options that we lack."""
    if not (match := _COMMAND.fullmatch(command.strip())):
        return None
    url, *words = shlex.split(match[1])
    options = _DEFAULTS | dict(zip(words[::2], words[1::2], strict=False))
    familiar = len(options) == len(_DEFAULTS) and not len(words) % 2 and url[0] != "-"
    return RecordingCommand(url, options) if familiar else None


def record(recording: RecordingCommand, sandbox: Sandbox, seconds: float) -> dict[str, Any]:
    """Saves the frames in the sandbox, and returns the output that the script would give."""
    options = recording.options
    frames, folder = int(options["--frames"]), options["--output-dir"]
    try:
        with closing(Browser(sandbox, seconds)) as browser:
            browser.start((int(options["--width"]), int(options["--height"])))
            browser.visit(recording.url)
            browser.ask("advance", seconds=_IDLE_SECONDS)
            if selector := options["--auto-click"]:
                _click(browser, selector)
            for index in range(frames):
                wait = options["--interval" if index else "--wait-before"]
                browser.ask("advance", seconds=float(wait))
                frame = pictures.as_png(browser.screenshot())
                sandbox.write_bytes(f"{folder}/frame_{index:03}.png", frame)
        outcome = {"ok": True, "frames": frames, "output_dir": folder}
    except (MediaError, OSError) as error:
        outcome = {"ok": False, "error": str(error)}
    note(f"recording of {recording.url}", outcome)
    return {"exit_code": int(not outcome["ok"]), "stdout": json.dumps(outcome), "stderr": ""}


def _click(browser: Browser, selector: str) -> None:
    if centre := browser.value(gestures.script("clickable", selector, _CLICK_SECONDS)):
        with untrusted_output():
            browser.ask("dispatch", events=gestures.click((centre[0], centre[1])))
