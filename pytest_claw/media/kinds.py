"""Tells a file's media kind from its name or its first bytes."""

import re
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["image", "pdf", "svg", "video"]

HEAD_BYTES = 8192

_SUFFIXES: dict[Kind, str] = {
    "image": ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .avif",
    "pdf": ".pdf",
    "svg": ".svg",
    "video": ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .flv .wmv .ogv",
}
_SIGNATURES: dict[Kind, bytes] = {
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*",
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
    "svg": rb"(\xef\xbb\xbf)?\s*(?=<)(?!.*<(?i:!doctype html))(?:(?!<html|<body).)*<svg\b",
}


def kind_of_name(path: str) -> Kind | None:
    suffix = PurePosixPath(path).suffix.lower()
    return next((kind for kind, known in _SUFFIXES.items() if suffix in known.split()), None)


def kind_of_content(head: bytes) -> Kind | None:
    """Recognises an image, a PDF or an SVG. Videos have many formats, and are left to ffprobe."""
    head = head[:HEAD_BYTES]
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matches, None)
