"""The `media` fixture: pictures of what an agent made, and exact facts about it.

The agent's files are opened in sandboxes that have no /hidden, so nothing in them can show a
reference. References are opened in other sandboxes, which hold nothing that the agent made.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from pytest_claw.grading.page import Page
from pytest_claw.grading.recording import note
from pytest_claw.grading.renderer import Renderer
from pytest_claw.media import compare, pdf, video
from pytest_claw.media.browser import WINDOW
from pytest_claw.media.confined import Job, MediaError, OutOfRange, absolute
from pytest_claw.media.kinds import Kind, kind_of_content
from pytest_claw.media.pictures import MAX_SIDE, decode
from pytest_claw.media.showing import MAX_PICTURES

_FULL_SIZE = (4096, 4096)
_FRAME_SIZE = (1920, 1920)

Source = str | bytes
"""A path, absolute or relative to /workspace, or a file's content."""


class MediaFiles:
    """Opens the files of one side: the agent's, or the task's own. Pictures are PNG bytes."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer

    def image(self, source: Source) -> bytes:
        """An image or an SVG, at its own size."""
        with self._opening(source, "image", "svg") as (job, path, kind):
            if kind != "svg":
                picture = video.still(job, path, _FULL_SIZE)
                return self._renderer.record(f"image({_name(source)})", [picture])[0]
        with closing(Page(self._renderer, WINDOW)) as page:
            page.load_drawing(path, source if isinstance(source, bytes) else None)
            return page.screenshot()

    def pdf_page(self, source: Source, number: int = 1, longest_side: int = 1600) -> bytes:
        with self._opening(source, "pdf") as (job, path, _):
            pdf.parse_pages(str(number), pdf.page_count(job, path), 1)
            picture = pdf.page(job, path, number, min(longest_side, 2 * MAX_SIDE))
            return self._renderer.record(f"pdf_page({_name(source)}, {number})", [picture])[0]

    def pdf_text(self, source: Source) -> list[str]:
        """The text of each page, so its length is the number of pages."""
        with self._opening(source, "pdf") as (job, path, _):
            pages = pdf.texts(job, path, 1, pdf.page_count(job, path))
        self._renderer.note(f"pdf_text({_name(source)})", pages)
        return pages

    def video(self, source: Source) -> video.Video:
        """Returns the video's duration, size and frame rate, and whether it has sound."""
        with self._opening(source) as (job, path, _):
            facts = _require_video(video.probe(job, path, measure=True))
        self._renderer.note(f"video({_name(source)})", facts)
        return facts

    def frame(self, source: Source, at: float) -> bytes:
        """What the video shows after `at` seconds."""
        return self.frames(source, at=[at])[0]

    def frames(
        self, source: Source, count: int = 8, at: Sequence[float] | None = None
    ) -> list[bytes]:
        """Frames at the given times, or else from the middle of each of `count` equal parts."""
        if not 1 <= (count if at is None else len(at)) <= MAX_PICTURES:
            raise ValueError(f"media.frames takes from 1 to {MAX_PICTURES} frames")
        with self._opening(source) as (job, path, _):
            facts = _require_video(video.probe(job, path, measure=True))
            parts = [facts.duration * (index + 0.5) / count for index in range(count)]
            times = parts if at is None else at
            if late := [time for time in times if not 0 <= time <= facts.duration]:
                raise OutOfRange(f"It has no frame at {late[0]:g} s: it lasts {facts.duration:g} s")
            pictures = [video.frames(job, path, facts, t, 1, 1, _FRAME_SIZE)[0] for t in times]
        listed = ", ".join(f"{time:.4g}" for time in times)
        return self._renderer.record(f"frames({_name(source)}) at {listed} s", pictures)

    def open(
        self, target: str, width: int = WINDOW[0], height: int = WINDOW[1], serve: str = ""
    ) -> Page:
        """A page or an SVG in Chromium, stopped at time 0. `serve` starts the URL's server."""
        page = Page(self._renderer, (width, height))
        page.load(str(target), serve)
        return page

    def screenshot(
        self, target: str, at: float = 1, full_page: bool = False, **options: Any
    ) -> bytes:
        """A page, `at` seconds after it has loaded. Takes the options of `open`."""
        with closing(self.open(target, **options)) as page:
            page.advance(at)
            return page.screenshot(full_page=full_page)

    @contextmanager
    def _opening(self, source: Source, *kinds: Kind) -> Iterator[tuple[Job, str, Kind | None]]:
        with self._renderer.classify_errors(_name(source)):
            job = self._renderer.job()
            if isinstance(source, bytes):
                path = f"/tmp/{hashlib.sha256(source).hexdigest()[:16]}"
                job.sandbox.write_bytes(path, source)
            else:
                path = absolute(str(source))
            kind = kind_of_content(job.head(path))
            if kinds and kind not in kinds:
                raise MediaError(f"Its content is not of the kind {' or '.join(kinds)}")
            yield job, path, kind


class Media(MediaFiles):
    def __init__(self, agents: Renderer, references: Renderer) -> None:
        super().__init__(agents)
        self.reference = MediaFiles(references)
        """Opens /hidden, and /workspace as it was before the agent started."""

    def difference(
        self, first: bytes, second: bytes, tolerance: int = 24, resize: bool = False
    ) -> float:
        """The share of pixels that differ, from 0 to 1."""
        with self._renderer.classify_errors("A picture to compare"):
            share = compare.image_difference(first, second, tolerance=tolerance, resize=resize)
        note("media.difference", f"{share:.4%} of the pixels differ")
        return share

    def size(self, picture: bytes) -> tuple[int, int]:
        with self._renderer.classify_errors("The picture"):
            size = decode(picture).size
        note("media.size", size)
        return size

    def color(self, picture: bytes, x: float, y: float) -> Any:
        """A pixel's red, green and blue, from 0 to 255."""
        with self._renderer.classify_errors("The picture"):
            decoded = decode(picture)
            if not (0 <= x < decoded.width and 0 <= y < decoded.height):
                raise MediaError(f"It has no pixel at ({x:g}, {y:g}): its size is {decoded.size}")
        color = decoded.getpixel((int(x), int(y)))
        note(f"media.color({x:g}, {y:g})", color)
        return color

    def overlap(self, first: Sequence[Any], second: Sequence[Any]) -> float:
        """Intersection over union of time ranges, from 0 to 1."""
        share = compare.time_overlap(first, second)
        note(f"media.overlap({first!r}, {second!r})", share)
        return share


def _require_video(facts: video.Video) -> video.Video:
    if not facts.duration:
        raise MediaError("It is a still picture, not a video")
    return facts


def _name(source: Source) -> str:
    return f"<{len(source):,} bytes>" if isinstance(source, bytes) else repr(str(source))
