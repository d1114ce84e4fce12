"""A live web page for graders. Its clock stands still until `advance` moves it."""

import json
import math
import shlex
import weakref
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import urlsplit

from pytest_claw.errors import SandboxError, TaskError
from pytest_claw.grading.recording import unscorable
from pytest_claw.grading.renderer import Renderer
from pytest_claw.media import gestures
from pytest_claw.media.browser import Browser, address, file_of
from pytest_claw.media.confined import Job, MediaError, TookTooLong
from pytest_claw.media.gestures import Point
from pytest_claw.media.pictures import Size

Target = str | Point
"""A CSS selector, `text=Visible words`, or (x, y) in the window."""

_SERVE = """
bash -c {command} </dev/null &>/tmp/server.log &
until (: <>/dev/tcp/localhost/{port}) 2>/dev/null; do
    kill -0 $! 2>/dev/null || wait $! || {{ tail -n 3 /tmp/server.log >&2; exit 1; }}
    sleep 0.05
done
"""


class Page:
    """An open web page. It has its own sandbox, since it runs the agent's code."""

    def __init__(self, renderer: Renderer, size: Size) -> None:
        self._renderer = renderer
        self._name = "The browser"
        self._sandbox = renderer.sandbox()
        self._browser = Browser(self._sandbox, renderer.seconds)
        # A browser takes much memory, so it closes as soon as nothing refers to the page.
        self.close = weakref.finalize(self, self._sandbox.close)
        self._size_to_start_at: Size | None = size

    def load(self, target: str, serve: str = "") -> None:
        self._name = repr(target)
        if serve and file_of(target):
            raise unscorable(
                TaskError(f"With `serve`, open a URL like localhost:8000, not {target}.")
            )
        with self._classify_errors():
            # A file that the agent never wrote needs no browser.
            if path := file_of(target):
                Job(self._sandbox, self._renderer.seconds).head(path)
            self._start_browser()
            if serve:
                job = Job(self._sandbox, self._renderer.seconds)
                port = urlsplit(address(target)).port or 80
                try:
                    job.shell(_SERVE.format(command=shlex.quote(serve), port=port))
                except TookTooLong:
                    raise MediaError(f"No server came to listen on port {port}") from None
            if (status := self._browser.visit(target)) >= 400:
                raise MediaError(f"The server answered with status {status}")

    def load_drawing(self, path: str, content: bytes | None) -> None:
        """Loads an SVG file, and gives the window the drawing's size."""
        with self._classify_errors():
            if content is not None:
                self._sandbox.write_bytes(path := f"{path}.svg", content)
            self.load(path)
            self._browser.fit_drawing()

    def evaluate(self, script: str, page_globals: bool = False) -> Any:
        """The value of JavaScript's last expression, as JSON. A promise is awaited.

        The script sees the DOM, but not the page's variables, unless `page_globals` is set.
        """
        value = self._run(script, isolated=not page_globals)
        self._note(f"evaluate({' '.join(script.split())!r})", value)
        return value

    def elements(self, selector: str) -> list[dict[str, Any]]:
        """Each match's `text`, `visible`, `x`, `y`, `width` and `height`."""
        found: list[dict[str, Any]] = self._run(gestures.script("describe", selector))
        self._note(f"elements({selector!r})", found)
        return found

    def element(self, selector: str) -> dict[str, Any]:
        """The first visible match."""
        for found in self.elements(selector):
            if found["visible"]:
                return found
        raise self._absent(selector)

    def style(self, selector: str, name: str) -> str:
        """A computed CSS property of the first match."""
        values = self._run(gestures.script("style", selector, name))
        if not values:
            raise self._absent(selector)
        self._note(f"style({selector!r}, {name!r})", values[0])
        return str(values[0])

    @property
    def text(self) -> str:
        """All the text that is displayed."""
        script = "document.documentElement.innerText ?? document.documentElement.textContent"
        return str(self.evaluate(script))

    @property
    def errors(self) -> list[str]:
        """Uncaught exceptions, console errors, and files that did not load."""
        with self._classify_errors():
            errors = self._browser.errors()
        self._note("errors", errors)
        return errors

    def advance(self, seconds: float) -> None:
        """Runs timers and animations for `seconds`, at 60 frames a second."""
        # The time limit is for each second, so that a long animation is not taken for a hang.
        for done in range(math.ceil(seconds)):
            self._ask("advance", seconds=min(seconds - done, 1))

    def resize(self, width: int, height: int) -> None:
        with self._classify_errors():
            self._browser.resize((width, height))

    def click(self, target: Target) -> None:
        self._ask("dispatch", events=gestures.click(self._point(target)))

    def hover(self, target: Target) -> None:
        self._ask("dispatch", events=gestures.move(self._point(target)))

    def drag(self, start: Target, end: Target) -> None:
        self._ask("dispatch", events=gestures.drag(self._point(start), self._point(end)))

    def fill(self, selector: str, text: str) -> None:
        """Replaces what a field holds, or picks a <select>'s option by its label or value."""
        self._point(selector)
        if self._run(gestures.script("fill", selector, str(text))):
            self._ask("dispatch", events=gestures.typing(str(text)))

    def press(self, key: str) -> None:
        """One character, or a key's name such as Enter or ArrowLeft."""
        if len(key) != 1 and key not in gestures.KEYS:
            raise ValueError(f"{key!r} is not a character, nor one of {', '.join(gestures.KEYS)}")
        self._ask("dispatch", events=gestures.press(key))

    def screenshot(self, full_page: bool = False) -> bytes:
        with self._classify_errors():
            picture = self._browser.screenshot(full_page=full_page)
        return self._renderer.record(f"screenshot({self._name})", [picture])[0]

    def _start_browser(self) -> None:
        size, self._size_to_start_at = self._size_to_start_at, None
        try:
            if size:
                self._browser.start(size)
        except MediaError as error:
            raise SandboxError(f"Chromium could not start. {error}.") from None

    def _point(self, target: Target) -> Point:
        if not isinstance(target, str):
            return target
        centre = self._run(gestures.script("centre", target))
        if centre is None:
            raise self._absent(target)
        return centre[0], centre[1]

    def _run(self, script: str, isolated: bool = True) -> Any:
        answer = self._ask("evaluate", script=script, isolated=isolated)
        if "thrown" in answer:
            with self._classify_errors():
                raise MediaError(f"The script threw {json.dumps(answer['thrown'])[:500]}")
        return answer["value"]

    def _ask(self, method: str, **arguments: Any) -> Any:
        with self._classify_errors():
            return self._browser.ask(method, **arguments)

    def _absent(self, selector: str) -> AssertionError:
        return AssertionError(f"{self._name} shows nothing that matches {selector!r}.")

    def _classify_errors(self) -> AbstractContextManager[None]:
        if not self.close.alive:
            raise unscorable(TaskError(f"The page {self._name} was used after it was closed."))
        return self._renderer.classify_errors(self._name)

    def _note(self, source: str, value: Any) -> None:
        self._renderer.note(f"open({self._name}).{source}", value)
