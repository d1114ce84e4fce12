"""The programs that media needs in a sandbox, and how to install the missing ones."""

import re
from collections.abc import Iterable
from contextlib import closing

from pytest_claw.media.kinds import kind_of_name
from pytest_claw.sandbox.protocol import Backend, SandboxSpec

CHROMIUM = "chromium-headless-shell"
CHINESE_FONT = "a Chinese font"
FOR_VIDEO = ("ffmpeg", "ffprobe")
FOR_PDF = ("pdfinfo", "pdftoppm", "pdftotext")
FOR_PAGES = (CHROMIUM, "python3")

_CHROMIUM_NAMES = (CHROMIUM, "chrome-headless-shell", "headless_shell", "headless-shell")
FIND_CHROMIUM = f"type -P {' '.join(_CHROMIUM_NAMES)} | head -n 1 | grep ."
"""Prints the path of Chromium's headless shell. The full browser cannot draw frames on demand."""

_LIBRARY = re.compile(r"python3-[A-Za-z_]\w*")
"""A Python module, named as its Debian package usually is."""
_ALIASES = dict.fromkeys(
    (*_CHROMIUM_NAMES, "chromium", "chromium-browser", "chrome", "google-chrome"), CHROMIUM
)
_PACKAGES = {
    **dict.fromkeys(FOR_VIDEO, "ffmpeg"),
    **dict.fromkeys((*FOR_PDF, "pdfimages", "pdftocairo"), "poppler-utils"),
    **{name: name for name in (*FOR_PAGES, "curl", "gcc", "git", "jq", "make", "sqlite3", "zip")},
    CHINESE_FONT: "fontconfig fonts-wqy-microhei",
    "node": "nodejs",
    "python": "python3",
    "python3-PIL": "python3-pil",
    "python3-cv2": "python3-opencv",
}


def needed(
    requires: Iterable[str], attachments: Iterable[str], visual: bool, prompt: str
) -> tuple[str, ...]:
    """The programs that a task needs. A visual task needs all, as its agent may use any tool."""
    names = [_ALIASES.get(name, name) for name in requires]
    for kind in map(kind_of_name, attachments):
        names += {"image": FOR_VIDEO, "pdf": FOR_PDF}.get(kind or "", ())
    if visual:
        names += [*FOR_VIDEO, *FOR_PDF, CHROMIUM]
    if CHROMIUM in names:
        names += [*FOR_PAGES, *[CHINESE_FONT] * bool(re.search("[\u4e00-\u9fff]", prompt))]
    return tuple(dict.fromkeys(names))


def describe_missing(backend: Backend, image: str | None, programs: tuple[str, ...]) -> str | None:
    """What a new sandbox would lack, with the remedy. None if it has everything."""
    libraries = [name for name in programs if _LIBRARY.fullmatch(name)]
    special = (CHROMIUM, CHINESE_FONT, *libraries)
    # Called even with no programs, since Docker then gets its image ready.
    lacking = backend.missing_programs([name for name in programs if name not in special], image)
    if CHROMIUM in programs and all(backend.missing_programs([n], image) for n in _CHROMIUM_NAMES):
        lacking.append(CHROMIUM)
    if CHINESE_FONT in programs and not _prints(backend, image, "fc-list :lang=zh"):
        lacking.append(CHINESE_FONT)
    for name in libraries:
        if not _prints(backend, image, f"python3 -c 'import {name.partition('-')[2]}; print(1)'"):
            lacking.append(name)
    if not lacking:
        return None
    packages = " ".join(dict.fromkeys(_PACKAGES.get(name, name) for name in lacking))
    where = "on this machine" if backend.name == "bwrap" else f"in {image or 'its image'}"
    return (
        f"the sandbox lacks {', '.join(lacking)}; "
        f"run `apt install {packages}`, or its equivalent, {where}"
    )


def _prints(backend: Backend, image: str | None, command: str) -> bool:
    with closing(backend.start(SandboxSpec(run_id="probe", image=image))) as sandbox:
        return bool(sandbox.run(command).stdout)
