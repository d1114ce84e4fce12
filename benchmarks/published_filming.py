"""Films ten kinds of page with the checkout's recorder and with ours, and counts distinct frames.

python -m benchmarks.published_filming

The recorder runs on the host, with Playwright and this machine's chromium-headless-shell. Ours
films each page five times. The exit status is 1 if a count differs, or one of our films does.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.published_harness import root_of
from pytest_claw.media.programs import CHROMIUM
from pytest_claw.sandbox.select import choose_backend
from tests.published.pages import OPTIONS, PAGES, film

FILMS = 5
_WITH_OUR_CHROMIUM = """
import functools, runpy, sys
from playwright.sync_api import BrowserType
BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=sys.argv.pop(1))
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def their_film(recorder, page):
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "output.html")
        file.write_text(page, "utf-8")
        command = [sys.executable, "-c", _WITH_OUR_CHROMIUM, shutil.which(CHROMIUM), recorder]
        command += [file.as_uri(), *OPTIONS.split(), "--output-dir", scratch]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        frames = []
        for frame in sorted(Path(scratch).glob("*.png")):
            with closing(Image.open(frame)) as picture:
                frames.append(picture.tobytes())
        return frames


def main():
    recorder = next(root_of("claw-eval").glob("tasks/M010*/fixtures/take_recording.py"))
    backend, good = choose_backend("auto"), True
    print(f"{'Page':24} Theirs  Ours  Our {FILMS} films")
    for name, page in PAGES.items():
        theirs = len(set(their_film(recorder, page)))
        films = {tuple(film(backend, page)) for _ in range(FILMS)}
        ours = len(set(min(films)))
        print(
            f"{name:24} {theirs:6} {ours:5}  {'equal' if len(films) == 1 else 'differ'}", flush=True
        )
        good &= ours == theirs and len(films) == 1
    return int(not good)


if __name__ == "__main__":
    raise SystemExit(main())
