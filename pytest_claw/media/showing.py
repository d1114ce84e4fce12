"""Turns a media file into a tool's reply: a description, and captioned pictures."""

import math
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pytest_claw.media import pdf, video
from pytest_claw.media.browser import Browser
from pytest_claw.media.confined import Job, MediaError, absolute
from pytest_claw.media.kinds import HEAD_BYTES, kind_of_content
from pytest_claw.media.pictures import MAX_SIDE, Size, all_for_model, decode, shrunk
from pytest_claw.toolspec import ToolReply

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURES = 32
MAX_CALL_PIXELS = 20_000_000
MAX_CALL_BYTES = 5_000_000
MAX_TEXT_CHARACTERS = 40_000
_USUAL_SIDE = {"pdf": 1600, "video": 1280}
_LARGEST = MAX_SIDE, MAX_SIDE
_PLAIN_BYTES, _PLAIN_PIXELS = 10_000_000, MAX_SIDE**2


@dataclass(frozen=True)
class Selection:
    """Which part of a file to show."""

    pages: str = ""
    limit: int = 8
    fps: float = 1
    start: float = 0
    end: float | None = None
    box: Size | None = None


def show(job: Job, path: str, wanted: Selection, content: bytes = b"") -> ToolReply:
    """Shows the wanted part of an image, SVG, PDF or video. Raises MediaError or OSError.

    `content` is the whole file, if the caller has read it already.
    """
    head = content[:HEAD_BYTES] or job.head(path)
    if picture := _plain_picture(job, path, head, content):
        return _show_still(path, picture.size, shrunk(picture, _box(wanted.box or _LARGEST, 1)))
    kind = kind_of_content(head)
    if kind == "pdf":
        return _show_pdf(job, path, wanted)
    if kind == "svg":
        with closing(Browser(job.sandbox, job.left())) as browser:
            browser.start()
            browser.visit(absolute(path))
            browser.fit_drawing()
            browser.ask("advance", seconds=wanted.start)
            return picture_reply({"type": "image"}, {path: browser.screenshot()})
    facts = video.probe(job, path)
    if facts.duration * facts.fps > 1.5 or (facts.duration and kind is None):
        return _show_video(job, path, facts, wanted)
    picture = video.still(job, path, _box(wanted.box or _LARGEST, 1))
    return _show_still(path, (facts.width, facts.height), picture)


def _plain_picture(job: Job, path: str, head: bytes, content: bytes) -> "Image | None":
    """A PNG or JPEG of a usual size, for which starting ffprobe and ffmpeg would cost the most."""
    is_animated = b"acTL" in head
    is_large = len(content) > _PLAIN_BYTES
    if head.startswith((b"\x89PNG", b"\xff\xd8\xff")) and not (is_animated or is_large):
        with suppress(OSError, MediaError):
            return decode(content or job.sandbox.read_bytes(path, _PLAIN_BYTES), _PLAIN_PIXELS)
    return None


def _show_still(path: str, sides: Size, picture: "Image") -> ToolReply:
    size = sorted(sides, reverse=picture.width > picture.height)
    body: dict[str, Any] = {"type": "image", "width": size[0], "height": size[1]}
    if picture.width < size[0]:
        body["note"] = f"Shown at {picture.width}x{picture.height}. Crop it for finer detail."
    return picture_reply(body, {path: picture})


def picture_reply(body: dict[str, Any], pictures: dict[str, "Image"]) -> ToolReply:
    """Makes a tool's reply whose `images` key lists the captions, in the pictures' order."""
    encoded = tuple(all_for_model(pictures.values(), len(pictures), MAX_CALL_BYTES))
    return ToolReply({**body, "images": list(pictures)}, images=encoded)


def _box(box: Size, count: int) -> Size:
    """Shrinks the box for a call with many pictures, so that all of them fit the context."""
    side = min(MAX_SIDE, math.isqrt(MAX_CALL_PIXELS // count))
    return min(box[0], side), min(box[1], side)


def _show_pdf(job: Job, path: str, wanted: Selection) -> ToolReply:
    total = pdf.page_count(job, path)
    numbers, more = pdf.parse_pages(wanted.pages, total, min(wanted.limit, MAX_PICTURES))
    side = max(_box(wanted.box or (_USUAL_SIDE["pdf"],) * 2, len(numbers)))
    each = MAX_TEXT_CHARACTERS // len(numbers)
    pictures, texts = {}, {}
    for number in numbers:
        pictures[f"{path}, page {number}"] = pdf.page(job, path, number, side)
        text = pdf.texts(job, path, number, number)[0]
        texts[str(number)] = text if len(text) <= each else f"{text[:each]}\n[cut]"
    body: dict[str, Any] = {"type": "pdf", "total_pages": total, "text_by_page": texts}
    if more:
        body["note"] = f"Only {len(numbers)} pages are shown. Choose others with `pages`."
    return picture_reply(body, pictures)


def _show_video(job: Job, path: str, facts: video.Video, wanted: Selection) -> ToolReply:
    last = max(facts.duration - 0.002, 0)
    if wanted.start > facts.duration:
        raise MediaError(f"start_time is past the end: the video lasts {facts.duration:g} s")
    if wanted.end is not None and wanted.end < wanted.start:
        raise MediaError("end_time is before start_time")
    start = min(wanted.start, last)
    span = min(last if wanted.end is None else wanted.end, last) - start
    step = max(min(1 / wanted.fps, 1e9), 0.001)
    count, limit = math.floor(span / step + 1e-6) + 1, min(wanted.limit, MAX_PICTURES)
    body: dict[str, Any] = {"type": "video", **vars(facts)}
    if count > limit:
        count, step = limit, math.floor(span / max(limit - 1, 1) * 1000) / 1000
        body["note"] = (
            f"At {wanted.fps:g} a second the range has over {limit} frames, so these are spread "
            "over it. Narrow start_time and end_time to see more."
        )
    box = _box(wanted.box or (_USUAL_SIDE["video"],) * 2, count)
    frames = video.frames(job, path, facts, start, step, count, box)
    captions = (f"{path} at {round(start + index * step, 3):.10g} s" for index in range(count))
    return picture_reply(body, dict(zip(captions, frames, strict=True)))
