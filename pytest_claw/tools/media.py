"""The ReadMedia, BrowserScreenshot and Download tools."""

import base64
import hashlib
import mimetypes
import re
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pytest_claw.media.browser import WINDOW, Browser
from pytest_claw.media.confined import Job, MediaError, untrusted_output
from pytest_claw.media.pictures import MAX_SIDE
from pytest_claw.media.showing import MAX_PICTURES, Selection, picture_reply, show
from pytest_claw.tools.base import ToolContext, system_tool
from pytest_claw.toolspec import ToolReply

if TYPE_CHECKING:
    from PIL.Image import Image

DECODE_SECONDS = 60
PAGE_SECONDS = 30
MAX_DOWNLOAD_BYTES = 100_000_000
MAX_INLINE_BYTES = 24_000

MediaPath = Annotated[str, "Absolute, or relative to /workspace.", {"minLength": 1}]
Seconds = Annotated[float, {"minimum": 0}]
WindowSide = Annotated[int, {"minimum": 100, "maximum": MAX_SIDE}]


@system_tool("ReadMedia")
def read_media(
    context: ToolContext,
    path: MediaPath,
    media_type: Literal["auto", "image", "video", "pdf"] = "auto",
    max_frames: Annotated[int, f"Frames or pages, up to {MAX_PICTURES}.", {"minimum": 1}] = 8,
    fps: Annotated[float, "Frames to take per second of video.", {"minimum": 0.0001}] = 1,
    start_time: Annotated[Seconds, "In seconds."] = 0,
    end_time: Annotated[float | None, "In seconds. By default the end."] = None,
    screen_size: Annotated[str, "The largest size to show, such as 1280x720."] = "",
    pages: Annotated[str, "For a PDF, such as 1-3,7."] = "",
) -> ToolReply:
    """Shows you an image, pages of a PDF, or frames of a video. If the time range holds more than
    max_frames frames, they are spread evenly over it.
    """
    size = re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×*:,]\s*([1-9]\d{0,5})\s*", screen_size)
    if screen_size and not size:
        return ToolReply.error(422, "Write screen_size as in 1280x720.")
    box = (int(size[1]), int(size[2])) if size else None
    return media_reply(context, path, Selection(pages, max_frames, fps, start_time, end_time, box))


def media_reply(
    context: ToolContext, path: str, wanted: Selection, content: bytes = b""
) -> ToolReply:
    try:
        return show(Job(context.sandbox, context.allow(DECODE_SECONDS)), path, wanted, content)
    except MediaError as error:
        return _error_reply(path, error)


@system_tool("BrowserScreenshot")
def browser_screenshot(
    context: ToolContext,
    url: Annotated[str, "A file's path, or a URL such as http://localhost:8000.", {"minLength": 1}],
    wait_seconds: Annotated[Seconds, "How long to watch the page.", {"maximum": 60}] = 2,
    frame_count: Annotated[int, {"minimum": 1, "maximum": 16}] = 4,
    width: WindowSide = WINDOW[0],
    height: WindowSide = WINDOW[1],
    full_page: Annotated[bool, "Take one picture of the whole height instead."] = False,
) -> ToolReply:
    """Opens a web page or an SVG in Chromium, and shows you frames spread evenly from its loading
    to wait_seconds later, with any script errors.
    """
    try:
        with closing(Browser(context.sandbox, context.allow(PAGE_SECONDS))) as browser:
            browser.start((width, height))
            body: dict[str, Any] = {"http_status": browser.visit(url)}
            if full_page:
                browser.ask("advance", seconds=wait_seconds)
                pictures = _slices(browser.screenshot(full_page=True))
            else:
                pictures = _capture_frames(browser, wait_seconds, frame_count)
            with untrusted_output():
                body["title"], body["text"] = (
                    str(each)[:2000] for each in browser.value(_TITLE_AND_TEXT)
                )
            if errors := browser.errors():
                body["errors"] = errors
    except MediaError as error:
        return _error_reply(url, error)
    return picture_reply(body, pictures)


_TITLE_AND_TEXT = (
    "[document.title, document.body?.innerText ?? ''].map(text => text.slice(0, 2000))"
)


def _capture_frames(browser: Browser, seconds: float, count: int) -> dict[str, "Image"]:
    """Screenshots by caption. Equal frames in a row become one, with all their times."""
    times = [seconds * index / (count - 1) for index in range(count)] if count > 1 else [seconds]
    runs: list[tuple[Image, list[str]]] = []
    now = 0.0
    for time in dict.fromkeys(times):
        browser.ask("advance", seconds=time - now)
        now, frame = time, browser.screenshot()
        if not runs or frame != runs[-1][0]:
            runs.append((frame, []))
        runs[-1][1].append(f"{time:.4g}")
    return {f"The page at {', '.join(shown)} s": frame for frame, shown in runs}


def _slices(page: "Image") -> dict[str, "Image"]:
    """Cuts a long page into parts. Scaled down whole, it would be unreadable."""
    spans = ((top, min(top + MAX_SIDE, page.height)) for top in range(0, page.height, MAX_SIDE))
    return {
        f"The page from y={top} to y={bottom}": page.crop((0, top, page.width, bottom))
        for top, bottom in spans
    }


@system_tool("Download")
def download(
    context: ToolContext,
    path: MediaPath,
    max_bytes: Annotated[int, {"minimum": 1}] = 50_000_000,
) -> ToolReply:
    """Gives the size, type and checksum of a file in the sandbox, and a small file's content in
    base64. It does not fetch URLs.
    """
    content = context.sandbox.read_bytes(path, min(max_bytes, MAX_DOWNLOAD_BYTES))
    body = {
        "path": path,
        "mime_type": mimetypes.guess_type(path)[0] or "application/octet-stream",
        "size_bytes": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }
    if len(content) > MAX_INLINE_BYTES:
        return ToolReply({**body, "note": "The file is there, but too large to quote."})
    return ToolReply({**body, "content_b64": base64.b64encode(content).decode()})


def _error_reply(subject: str, error: MediaError) -> ToolReply:
    return ToolReply.error(error.status, f"{subject[:500]} cannot be shown. {error}.")
