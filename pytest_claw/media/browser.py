"""Controls a Chromium page in a sandbox from the host, through `driver.py`."""

import base64
import json
import math
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

from pytest_claw.media.confined import Job, MediaError, TookTooLong, absolute, untrusted_output
from pytest_claw.media.pictures import Size, decode
from pytest_claw.media.programs import FIND_CHROMIUM
from pytest_claw.sandbox.protocol import Sandbox

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW = (1280, 720)
MAX_WINDOW_SIDE = 3000
MAX_PAGE_HEIGHT = 8000

_EPOCH = datetime(2026, 1, 5, 10, 10, tzinfo=UTC).timestamp()
_START = """
chromium=$({find}) && type python3 >/dev/null ||
    {{ echo The sandbox lacks chromium-headless-shell or python3 >&2; exit 127; }}
mkdir {folder} && cd {folder} && cat >driver.py && mkfifo requests replies || exit
set -m; TMPDIR={folder} python3 -IS driver.py "$chromium" {folder} </dev/null &>/dev/null &
echo $! >pid
"""
_DRAWING_SIZE = """(() => {
    const root = document.documentElement, broken = document.querySelector('parsererror div');
    if (broken) return broken.textContent;
    if (!(root instanceof SVGSVGElement)) return 'the root is not <svg> with its xmlns';
    const {width, height} = root.getBoundingClientRect(), view = root.viewBox.baseVal;
    const stretches = side => side.baseVal.unitType === SVGLength.SVG_LENGTHTYPE_PERCENTAGE;
    if (!view.width || !view.height) return [width, height];
    const ratio = view.width / view.height;
    if (stretches(root.height)) return [width, width / ratio];
    return [stretches(root.width) ? height * ratio : width, height];
})()"""


class Browser:
    """One page in a browser of its own. `seconds` limits each request."""

    def __init__(self, sandbox: Sandbox, seconds: float) -> None:
        self._sandbox = sandbox
        self._seconds = seconds
        self._folder = f"/tmp/.browser-{secrets.token_hex(6)}"
        self._failure: MediaError | None = None
        self.size = WINDOW

    def start(self, size: Size = WINDOW) -> None:
        script = _START.format(find=FIND_CHROMIUM, folder=self._folder)
        driver = Path(__file__).with_name("driver.py").read_bytes()
        Job(self._sandbox, self._seconds).shell(script, driver)
        self.size = size
        audio = Path(__file__).with_name("web_audio.js").read_text("utf-8")
        self.ask("start", width=size[0], height=size[1], epoch=_EPOCH, script=audio)

    def ask(self, method: str, **arguments: Any) -> Any:
        """Calls a method of the driver's page."""
        if self._failure:
            raise self._failure
        exchange = f"cd {self._folder} && cat >requests && cat replies"
        request = json.dumps([method, arguments]).encode()
        try:
            answer = Job(self._sandbox, self._seconds).shell(exchange, request)
        except TookTooLong:
            self.close()
            self._failure = TookTooLong(f"The page did not respond within {self._seconds:.4g} s")
            raise self._failure from None
        with untrusted_output():
            # JavaScript's strings can hold half a character, which no provider accepts.
            whole = json.dumps(json.loads(answer), ensure_ascii=False).encode(errors="replace")
            reply = json.loads(whole)
            if "error" in reply:
                raise MediaError(str(reply["error"])[:500])
            return reply["result"]

    def visit(self, target: str) -> int:
        """Loads a URL or a file, and returns the HTTP status."""
        with untrusted_output():
            return int(self.ask("visit", url=address(target)))

    def fit_drawing(self) -> None:
        """Gives the window the size of the SVG that it shows."""
        size = self.value(_DRAWING_SIZE)
        with untrusted_output():
            if isinstance(size, str):
                raise MediaError(f"It is not a valid SVG: {size[:300]}")
            width, height = (min(max(round(side), 1), MAX_WINDOW_SIDE) for side in size)
        self.resize((width, height))

    def value(self, script: str) -> Any:
        """Evaluates one of our own scripts, and returns its value."""
        with untrusted_output():
            return self.ask("evaluate", script=script, isolated=True)["value"]

    def resize(self, size: Size) -> None:
        self.ask("resize", width=size[0], height=size[1])
        self.size = size

    def screenshot(self, *, full_page: bool = False) -> "Image":
        window = self.size
        with untrusted_output():
            if full_page:
                height = int(self.value("document.documentElement.scrollHeight"))
                self.resize((window[0], min(max(height, window[1]), MAX_PAGE_HEIGHT)))
            picture = decode(base64.b64decode(self.ask("screenshot")), math.prod(self.size))
        if self.size != window:
            self.resize(window)
        return picture

    def errors(self) -> list[str]:
        with untrusted_output():
            return [str(error)[:500] for error in self.ask("errors")[:20]]

    def close(self) -> None:
        self._failure = self._failure or MediaError("The page is closed")
        folder = self._folder
        with suppress(MediaError):
            Job(self._sandbox, 10).shell(f'kill -KILL -- "-$(<{folder}/pid)"; rm -rf {folder}')


def file_of(target: str) -> str | None:
    """The path of the file that `address` leads to, if it is one."""
    url = address(target)
    return unquote(urlsplit(url).path) if url.startswith("file:") else None


def address(target: str) -> str:
    """The URL for a URL, a host and port, or a file's path."""
    if re.match(r"(?i)(https?|file|data):", target):
        return target
    if re.match(r"(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?([/?#]|$)", target):
        return f"http://{target}"
    path, *query = re.split(r"(?<=\.html)(?=[?#])", target, maxsplit=1)
    return f"file://{quote(absolute(path), errors='replace')}{''.join(query)}"
