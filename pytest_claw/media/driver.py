"""Drives one Chromium page over the DevTools protocol. It runs inside the sandbox.

It is a script for the sandbox's own Python, so it uses only the standard library of 3.8.
Usage: driver.py CHROMIUM FOLDER. It reads each request from the named pipe FOLDER/requests, and
answers on FOLDER/replies.

The page runs on virtual time, and draws a frame only when told to. So what it shows at a given
time does not depend on the speed of the machine.
"""

from __future__ import annotations

import itertools
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable  # noqa: UP035

# Chromium rounds times at random unless they are multiples of 100 microseconds.
INSTANT_MICROSECONDS = 100
FRAME_MICROSECONDS = (16_700, 16_600, 16_700)
FETCH_SECONDS = 5
MAX_ERRORS = 20

_FLAGS = """--headless --no-sandbox --no-zygote --disable-gpu --remote-debugging-pipe
--deterministic-mode --allow-file-access-from-files --hide-scrollbars --mute-audio --no-first-run
--disable-background-networking --disable-site-isolation-trials --force-color-profile=srgb
--disable-lcd-text --font-render-hinting=none --js-flags=--random-seed=1 --lang=en-US"""
_SETTLED_FRAMES = 2


class PageError(Exception):
    """The page cannot do what was asked."""


class DevTools:
    def __init__(self, program: str, folder: Path) -> None:
        command = [program, *_FLAGS.split(), f"--user-data-dir={folder}/profile", "about:blank"]
        self._process = subprocess.Popen(
            ["bash", "-c", 'exec "$@" 3<&0 4>&1 </dev/null &>"$0"', folder / "log", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._log = folder / "log"
        self._unread = b""
        self._last_id = 0
        self.replies: dict[int, dict[str, Any]] = {}
        self.session: dict[str, str] = {}
        self.on_event: Callable[[str, dict[str, Any]], None] = lambda method, params: None

    def send(self, method: str, **params: Any) -> int:
        assert self._process.stdin
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params, **self.session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        return self._last_id

    def call(self, method: str, **params: Any) -> Any:
        return self.result(self.send(method, **params))

    def result(self, number: int) -> Any:
        self.wait(lambda: number in self.replies)
        reply = self.replies.pop(number)
        if "error" in reply:
            raise PageError(reply["error"]["message"])
        return reply["result"]

    def wait(self, done: Callable[[], object], seconds: float = 86_400) -> bool:
        assert self._process.stdout
        source, deadline = self._process.stdout.fileno(), time.monotonic() + seconds
        while not done():
            if not select.select([source], [], [], max(deadline - time.monotonic(), 0))[0]:
                return False
            chunk = os.read(source, 2**20)
            if not chunk:
                raise PageError(f"Chromium ended. {self._log.read_text(errors='replace')[-300:]}")
            *messages, self._unread = (self._unread + chunk).split(b"\0")
            for message in map(json.loads, messages):
                if "id" in message:
                    self.replies[message["id"]] = message
                else:
                    self.on_event(message["method"], message["params"])
        return True


class DevToolsPage:
    """Each public method answers one kind of request."""

    def __init__(self, tools: DevTools) -> None:
        self._tools = tools
        self._errors: list[str] = []
        self._loaded = False
        self._time_is_up = False
        self._fetching: dict[str, float] = {}
        self._dragged: dict[str, Any] | None = None
        self._ticks = 0
        self._nominal = 0
        self._frame_lengths = itertools.cycle(FRAME_MICROSECONDS)
        self._status = 200
        self._frame = ""
        tools.on_event = self._on_event

    def start(self, width: int, height: int, epoch: float, script: str) -> None:
        """Opens the page. `script` runs in each document before the document's own."""
        call = self._tools.call
        size = {"width": width, "height": height}
        target = call("Target.createTarget", url="", enableBeginFrameControl=True, **size)
        self._tools.session = call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Inspector", "Network"):
            call(f"{domain}.enable")
        call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **size)
        call("Page.addScriptToEvaluateOnNewDocument", source=script)
        call("Input.setInterceptDrags", enabled=True)
        call("Emulation.setFocusEmulationEnabled", enabled=True)
        clock = call("Emulation.setVirtualTimePolicy", policy="pause", initialVirtualTime=epoch)
        self._ticks = round(clock["virtualTimeTicksBase"] * 1000)
        self._advance_clock(INSTANT_MICROSECONDS - self._ticks % INSTANT_MICROSECONDS)
        self._frame = target["targetId"]

    def visit(self, url: str) -> int:
        self._loaded = False
        navigation = self._tools.call("Page.navigate", url=url)
        if navigation.get("errorText"):
            raise PageError(f"It could not be loaded: {navigation['errorText']}")
        # A page whose load event waits for a request that never ends is shown as it is.
        while not self._loaded and not self._stalled():
            self._advance_clock(1)
            self._tools.wait(lambda: self._loaded, 0.02)
        self._draw(INSTANT_MICROSECONDS - self._ticks % INSTANT_MICROSECONDS)
        self._nominal = self._ticks
        self._settle()
        return self._status

    def advance(self, seconds: float) -> None:
        """Moves the clock on, less the time that other requests took, so it never drifts."""
        self._nominal += round(seconds * 1e6 / INSTANT_MICROSECONDS) * INSTANT_MICROSECONDS
        while (left := self._nominal - self._ticks) > 0:
            self._draw(min(left, next(self._frame_lengths)), noDisplayUpdates=True)

    def screenshot(self) -> str:
        for _ in range(10):
            frame = self._draw(screenshot={"format": "png", "optimizeForSpeed": True})
            if "screenshotData" in frame:
                return str(frame["screenshotData"])
        raise PageError("The page drew nothing")

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._reply_to(self._tools.send("Emulation.setDeviceMetricsOverride", **size))
        self._settle()

    def evaluate(self, script: str, isolated: bool) -> dict[str, Any]:
        """Runs a script. If `isolated`, nothing that the page has redefined can affect it."""
        call = self._tools.call
        world = {}
        if isolated:
            made = call("Page.createIsolatedWorld", frameId=self._frame, worldName="claw")
            world["contextId"] = made["executionContextId"]
        # eval keeps `const` from clashing with an earlier script's, and has its last value.
        wrapped = f"Promise.resolve(eval({json.dumps(script)})).then(v => JSON.stringify(v))"
        number = self._tools.send(
            "Runtime.evaluate",
            expression=wrapped,
            awaitPromise=True,
            allowUnsafeEvalBlockedByCSP=True,
            **world,
        )
        # Replies come in order, so one that is overtaken is waiting for the page's clock.
        while call("Runtime.evaluate", expression="0") and number not in self._tools.replies:
            self.advance(1 / 60)
        result = self._tools.result(number)
        if "exceptionDetails" in result:
            return {"thrown": _describe(result["exceptionDetails"])}
        return {"value": json.loads(result["result"].get("value", "null"))}

    def dispatch(self, events: list[tuple[str, dict[str, Any]]]) -> None:
        for method, params in events:
            if not self._dragged:
                self._reply_to(self._tools.send(f"Input.{method}", **params))
            elif params.get("type") == "mouseReleased":
                # Once the page starts a drag and drop, it gets drag events and no mouse events.
                drop = {"x": params["x"], "y": params["y"], "data": self._dragged}
                self._dragged = None
                for kind in ("dragEnter", "dragOver", "drop"):
                    self._reply_to(self._tools.send("Input.dispatchDragEvent", type=kind, **drop))
        self._settle()

    def errors(self) -> list[str]:
        return self._errors

    def _reply_to(self, number: int) -> Any:
        """Waits for a reply while drawing frames, since Chromium holds input until the next one."""
        while not self._tools.wait(lambda: number in self._tools.replies, 0.05):
            self._draw(noDisplayUpdates=True)
        return self._tools.result(number)

    def _settle(self) -> None:
        for _ in range(_SETTLED_FRAMES):
            self._draw()

    def _draw(self, microseconds: int = INSTANT_MICROSECONDS, **options: Any) -> Any:
        self._advance_clock(microseconds)
        return self._tools.call(
            "HeadlessExperimental.beginFrame", frameTimeTicks=(self._ticks + 0.5) / 1000, **options
        )

    def _advance_clock(self, microseconds: int) -> None:
        self._time_is_up = False
        self._tools.call(
            "Emulation.setVirtualTimePolicy",
            policy="advance" if self._stalled() else "pauseIfNetworkFetchesPending",
            budget=(microseconds + 0.5) / 1000,  # Chromium rounds down.
            maxVirtualTimeTaskStarvationCount=100,
        )
        released = False
        while not self._tools.wait(lambda: self._time_is_up, 0.25):
            if self._stalled() and not released:
                released = True
                self._tools.call("Emulation.setVirtualTimePolicy", policy="advance")
        self._ticks += microseconds

    def _stalled(self) -> bool:
        """Whether a request, such as an event stream, is taking too long to stop the clock for."""
        return any(time.monotonic() - began > FETCH_SECONDS for began in self._fetching.values())

    def _on_event(self, event: str, details: dict[str, Any]) -> None:
        in_main_frame = details.get("frameId") == self._frame
        if event == "Emulation.virtualTimeBudgetExpired":
            self._time_is_up = True
        elif event in ("Page.frameStartedLoading", "Page.frameStoppedLoading") and in_main_frame:
            self._loaded = event == "Page.frameStoppedLoading"
        elif event == "Network.requestWillBeSent" and details["request"]["url"][:4] == "http":
            self._fetching[details["requestId"]] = time.monotonic()
        elif event in ("Network.loadingFinished", "Network.loadingFailed"):
            self._fetching.pop(details["requestId"], None)
        elif event == "Input.dragIntercepted":
            self._dragged = details["data"]
        elif event == "Page.javascriptDialogOpening":
            self._tools.send("Page.handleJavaScriptDialog", accept=True)
        elif event == "Inspector.targetCrashed":
            raise PageError("The page crashed")
        elif event == "Network.responseReceived" and details["type"] == "Document":
            self._status = details["response"]["status"] if in_main_frame else self._status
        problem = _problem_in(event, details)[:500]
        if problem and problem not in self._errors and len(self._errors) < MAX_ERRORS:
            self._errors.append(problem)


def _problem_in(event: str, details: dict[str, Any]) -> str:
    if event == "Runtime.exceptionThrown":
        return _describe(details["exceptionDetails"])
    if event == "Runtime.consoleAPICalled" and details["type"] == "error":
        return " ".join(str(each.get("value", each.get("description"))) for each in details["args"])
    if event == "Log.entryAdded" and details["entry"]["level"] == "error":
        return f"{details['entry']['text']} {details['entry'].get('url', '')}".strip()
    return ""


def _describe(exception: dict[str, Any]) -> str:
    thrown = exception.get("exception", {})
    return str(thrown.get("description") or thrown.get("value") or exception["text"])


def serve(program: str, folder: Path) -> None:
    page = DevToolsPage(DevTools(program, folder))
    while True:
        method, arguments = json.loads((folder / "requests").read_bytes())
        try:
            reply = {"result": getattr(page, method)(**arguments)}
        except Exception as error:
            reply = {"error": str(error) if isinstance(error, PageError) else repr(error)}
        (folder / "replies").write_text(json.dumps(reply))


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))
