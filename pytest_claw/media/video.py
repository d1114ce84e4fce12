"""Images and video frames, decoded by ffmpeg."""

import json
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pytest_claw.media.confined import Job, MediaError, absolute, untrusted_output
from pytest_claw.media.pictures import Size, decode, fit

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SOURCE_PIXELS = 150_000_000

# Playlists are left out: a text file that names another video is not a video.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,apng"
_STILLS = "image2,png_pipe,jpeg_pipe,webp_pipe,bmp_pipe,tiff_pipe,ppm_pipe,pgm_pipe"
_INPUT = (
    *("-v", "error", "-max_pixels", MAX_SOURCE_PIXELS, "-threads", 2),
    *("-protocol_whitelist", "file", "-format_whitelist", f"{_CONTAINERS},{_STILLS}"),
)
_OUTPUT = ("-c:v", "png", "-compression_level", 1, "-threads", 1, "-f", "image2pipe", "-")
_PNG_END = b"IEND\xaeB`\x82"
_CHEAPER_TO_SEEK_SECONDS = 3
# These have no index, so a seek can land after the key frame that the wanted frame is built on.
_SEEK_EARLY_SECONDS = {"mpegts": 15, "mpeg": 15, "gif": math.inf, "apng": math.inf}


@dataclass(frozen=True)
class Video:
    """A video's properties. A still has no duration. The size is as shown, after rotation."""

    width: int
    height: int
    duration: float
    fps: float
    has_audio: bool
    codec: str
    container: str


def probe(job: Job, path: str, *, measure: bool = False) -> Video:
    """Reads a file's properties. `measure` takes the duration from the frames, not the header."""
    shown = ("-show_streams", "-show_format", "-of", "json")
    report = job.text("ffprobe", *_INPUT, *shown, absolute(path))
    with untrusted_output():
        found = json.loads(report)
        container = found["format"]["format_name"].split(",")[0]
        stream = next(filter(_is_picture_stream, found["streams"]), None)
        if stream is None or not stream.get("width"):
            raise MediaError(
                f"It holds no picture, a damaged one, or one of over {MAX_SOURCE_PIXELS:,} pixels"
            )
        duration = 0.0
        if container not in _STILLS.split(","):
            duration = (0 if measure else _stated_duration(stream)) or _measured_duration(job, path)
        # A short GIF states no rate, and would pass for a still.
        counted = _ratio(stream.get("nb_frames")) / (duration or 1)
        fps = _ratio(stream.get("avg_frame_rate")) or counted
        return Video(
            *_shown_size(stream),
            duration=round(duration * 1e6) / 1e6,
            fps=round(fps, 3) if duration else 0,
            has_audio=any(each.get("codec_type") == "audio" for each in found["streams"]),
            codec=str(stream.get("codec_name"))[:40],
            container=str(container)[:40],
        )


def still(job: Job, path: str, box: Size) -> "Image":
    """An image, or the first frame of an animation."""
    # A photo's rotation shows only once it is decoded, so ffmpeg works out the size.
    factor = f"min(1,min({box[0]}/iw,{box[1]}/ih))"
    scale = f"scale='max(1,round(iw*{factor}))':'max(1,round(ih*{factor}))'"
    return _decode(job, path, (), f"{scale}:flags=lanczos,format=rgba", 1, box)[0]


def frames(
    job: Job, path: str, video: Video, start: float, step: float, count: int, box: Size
) -> list["Image"]:
    """What the video shows at `start`, and every `step` seconds from there."""
    if count > 1 and step > _CHEAPER_TO_SEEK_SECONDS:
        times = (start + index * step for index in range(count))
        return [frames(job, path, video, time, 1, 1, box)[0] for time in times]
    width, height = fit((video.width, video.height), box)
    # A container may round its times to milliseconds, which must not select the frame before.
    start += 0.0006
    seek = max(start - _SEEK_EARLY_SECONDS.get(video.container, 0), 0)
    filters = (
        "tpad=stop_mode=clone:stop_duration=0.5",
        f"settb=AVTB,setpts=PTS-{start - seek:.6f}/TB",
        # Rounding up picks the frame that is on screen at each time, not the next one to come.
        f"fps={1 / step if count > 1 else 100:.9f}:start_time=0:round=up",
        f"scale={width}:{height}:flags=lanczos+accurate_rnd+full_chroma_int,format=rgba",
    )
    seeking = ("-noaccurate_seek", "-ss", f"{seek:.6f}") if seek else ()
    return _decode(job, path, seeking, ",".join(filters), count, box)


def _decode(
    job: Job, path: str, seeking: tuple[str, ...], filters: str, count: int, box: Size
) -> list["Image"]:
    chosen = ("-map", "0:V:0", "-filter_threads", 1, "-vf", filters, "-frames:v", count)
    stream = job.binary(
        "ffmpeg", "-nostdin", *_INPUT, *seeking, "-i", absolute(path), *chosen, *_OUTPUT
    )
    encoded = stream.split(_PNG_END, count)[:-1]
    if len(encoded) < count:
        raise MediaError("A frame could not be decoded. The file is damaged or cut short")
    return [decode(each + _PNG_END, box[0] * box[1]) for each in encoded]


def _is_picture_stream(stream: dict[str, Any]) -> bool:
    return stream.get("codec_type") == "video" and not stream["disposition"]["attached_pic"]


def _shown_size(stream: dict[str, Any]) -> Size:
    width = round(stream["width"] * (_ratio(stream.get("sample_aspect_ratio")) or 1))
    width, height = max(width, 1), max(int(stream["height"]), 1)
    turned = any(round(side.get("rotation", 0)) % 180 for side in stream.get("side_data_list", []))
    return (height, width) if turned else (width, height)


def _ratio(text: str | None) -> float:
    try:
        return float(Fraction((text or "0").replace(":", "/")))
    except (ValueError, ZeroDivisionError):
        return 0


def _stated_duration(stream: dict[str, Any]) -> float:
    """The picture stream's duration. The file's own includes any sound that lasts longer."""
    clock = str(stream.get("duration") or stream.get("tags", {}).get("DURATION", 0)).split(":")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(clock)))


def _measured_duration(job: Job, path: str) -> float:
    entries = ("-show_entries", "packet=pts_time,dts_time,duration_time,flags", "-of", "csv=p=0")
    listing = job.text("ffprobe", *_INPUT, "-select_streams", "V:0", *entries, absolute(path))
    spans = []
    for line in filter(None, listing.splitlines()):
        shown, decoded, length, flags, *_ = line.replace("N/A", "").split(",")
        if "D" not in flags and (shown or decoded):  # D: an edit list has cut this frame.
            spans.append((float(shown or decoded), float(length or 0)))
    if not spans:
        raise MediaError("It has no frames")
    return sum(max(spans)) - min(spans)[0]
