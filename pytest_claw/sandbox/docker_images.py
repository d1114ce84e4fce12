"""Getting the image that a container starts from."""

import hashlib
import io
import os
import re
import sys
from pathlib import Path

from docker import APIClient
from docker.errors import ImageNotFound

from pytest_claw.errors import SandboxError

DOCKERFILE = Path(__file__).with_name("Dockerfile")

# Only its log says why a build failed.
_LOG_CHARACTERS, _LOG_LINES = 2000, 5
_COLOUR = re.compile(r"\x1b\[\d*m")


def default_image() -> str:
    return os.environ.get("CLAW_IMAGE") or _own_tag()


def _own_tag() -> str:
    return f"pytest-claw:{hashlib.sha256(DOCKERFILE.read_bytes()).hexdigest()[:12]}"


def is_present(api: APIClient, image: str) -> bool:
    try:
        api.inspect_image(image)  # type: ignore[no-untyped-call]
    except ImageNotFound:
        return False
    return True


def provide(api: APIClient, image: str) -> None:
    """Builds our own image, or pulls another, unless the engine has it."""
    if is_present(api, image):
        return
    if image == _own_tag():
        _announce(f"building the sandbox image {image}. This takes some minutes, once.")
        recipe = io.BytesIO(DOCKERFILE.read_bytes())
        events = api.build(fileobj=recipe, tag=image, rm=True, forcerm=True, decode=True)
    else:
        _announce(f"pulling the image {image}.")
        events = api.pull(image, stream=True, decode=True)
    log = ""
    for event in events:
        log = (log + event.get("stream", ""))[-_LOG_CHARACTERS:]
        if "error" in event:
            ending = _COLOUR.sub("", log).strip().splitlines()[-_LOG_LINES:]
            raise SandboxError("\n".join([f"Docker: {event['error']}", *ending]))


def _announce(message: str) -> None:
    print(f"claw: {message}", file=sys.stderr, flush=True)
