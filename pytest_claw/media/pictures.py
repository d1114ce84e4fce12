"""Turning untrusted picture bytes into ones that every provider accepts.

Only pixels are kept: each picture is decoded under a limit, and encoded again.
"""

import base64
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pytest_claw.media.confined import MediaError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 2000
MIN_SIDE = 32
MAX_BYTES = 750_000
MAX_REQUEST_BYTES = 12_000_000
"""Under 20 MB after base64, which is the lowest limit among the large providers."""
MAX_DECODED_PIXELS = 25_000_000

Size = tuple[int, int]


def decode(content: bytes, max_pixels: int = MAX_DECODED_PIXELS) -> "Image":
    """Decodes PNG, JPEG or PPM to RGB on white. Riskier formats are decoded only in a sandbox."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "PPM"]) as opened:
            if opened.width * opened.height > max_pixels:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(opened, in_place=True)  # It also loads the pixels.
        picture: Image.Image = opened
        if picture.mode.startswith("I"):  # Converting 16 bits would clip them, not scale them.
            picture = picture.point(lambda level: level / 257)
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(white, picture.convert("RGBA"))
        picture = picture.convert("RGB")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise MediaError(f"The picture has over {max_pixels:,} pixels") from None
    except Exception:  # Pillow raises many kinds for a damaged file.
        raise MediaError("It is not a whole PNG or JPEG picture") from None
    picture.info.clear()
    return picture


def as_png(picture: "Image") -> bytes:
    return _encode(picture, "PNG", compress_level=3)


def all_for_model(pictures: "Iterable[Image]", count: int, max_bytes: int) -> list[bytes]:
    """Encodes `count` pictures for a model, within `max_bytes` in all."""
    each = max(min(MAX_BYTES, max_bytes // max(count, 1)), 20_000)
    return [for_model(picture, each) for picture in pictures]


def for_model(picture: "Image", max_bytes: int = MAX_BYTES) -> bytes:
    """Encodes a picture as PNG, which keeps small print sharp, or as JPEG if that is too large."""
    from PIL import Image

    picture = shrunk(picture, (MAX_SIDE, MAX_SIDE))
    if min(picture.size) < MIN_SIDE:
        size = max(picture.width, MIN_SIDE), max(picture.height, MIN_SIDE)
        padded = Image.new("RGB", size, "white")
        padded.paste(picture)
        picture = padded
    encoded, quality = as_png(picture), 90
    while len(encoded) > max_bytes and quality > 0:
        encoded = _encode(picture, "JPEG", quality=quality)
        quality -= 20
    return encoded if len(encoded) <= max_bytes else for_model(picture.reduce(2), max_bytes)


def shrunk(picture: "Image", box: Size) -> "Image":
    from PIL import Image

    size = fit(picture.size, box)
    return picture if size == picture.size else picture.resize(size, Image.Resampling.LANCZOS)


def fit(size: Size, box: Size) -> Size:
    """Shrinks a size to fit the box, keeping its shape. It never enlarges."""
    scale = min(box[0] / size[0], box[1] / size[1], 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def pixels_of(encoded: bytes) -> int:
    from PIL import Image

    with Image.open(io.BytesIO(encoded), formats=["PNG", "JPEG"]) as picture:
        return picture.width * picture.height


def data_url(encoded: bytes) -> str:
    kind = "png" if encoded.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"


def _encode(picture: "Image", kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()
