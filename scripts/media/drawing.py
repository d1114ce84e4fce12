"""What the scripts here share. Each draws the media of the task that it is named after.

    python scripts/media/red_light_camera.py

They need ffmpeg, Chromium's headless shell, and the DejaVu, Liberation and WenQuanYi Micro Hei
fonts. The graders hold the answers, so change a script and its grader together.
"""

import subprocess
from functools import cache
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

TASKS = Path(__file__).resolve().parents[2] / "tasks"
SANS, BOLD, MONO = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf"
SERIF, PEN, CHINESE = "LiberationSerif-Regular.ttf", "DejaVuSerif-Italic.ttf", "wqy-microhei.ttc"
font = cache(ImageFont.truetype)


class Canvas(ImageDraw.ImageDraw):
    def __init__(self, image, face=SANS):
        super().__init__(image)
        self.image, self.face = image, face

    def write(self, x, y, words, size, fill="black", anchor="la", face=None):
        self.text((x, y), str(words), fill, font(face or self.face, size), anchor)

    def box(self, x, y, width, height, fill=None, outline=None, line=1, radius=0):
        corners = [round(value) for value in (x, y, x + width - 1, y + height - 1)]
        self.rounded_rectangle(corners, radius, fill, outline, line)

    def copy(self):
        return Canvas(self.image.copy(), self.face)


def blank(width, height, color="white", face=SANS):
    return Canvas(Image.new("RGB", (width, height), color), face)


def workspace(script, name):
    path = TASKS / Path(script).stem / "workspace" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def along(keys, time):
    """Interpolates between (time, value) pairs, and holds still outside them."""
    for (start, first), (end, last) in pairwise(keys):
        if time < end:
            return first + (last - first) * max(time - start, 0) / (end - start)
    return keys[-1][1]


def film(path, frame_at, seconds, fps, crf=27):
    """Key frames come at even steps, so that their places give nothing away."""
    width, height = frame_at(0).image.size
    command = (
        f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - "
        f"-c:v libx264 -preset veryfast -crf {crf} -pix_fmt yuv420p -g 100 -sc_threshold 0 "
        "-fflags +bitexact -movflags +faststart"
    )
    with subprocess.Popen([*command.split(), path], stdin=subprocess.PIPE) as encoder:
        for index in range(round(seconds * fps)):
            encoder.stdin.write(frame_at(index / fps).image.tobytes())
    if encoder.returncode:
        raise SystemExit(f"ffmpeg could not write {path}")


def scanned(page, rng, tilt=0.8):
    """A little askew, with dust."""
    for _ in range(60):
        spot = rng.randrange(page.image.width), rng.randrange(page.image.height)
        page.circle(spot, rng.choice([0.6, 1]), "#666")
    return page.image.rotate(rng.uniform(-tilt, tilt), Image.Resampling.BILINEAR, fillcolor="white")


def save_png(image, path):
    image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path)
