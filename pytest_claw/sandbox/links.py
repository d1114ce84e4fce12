"""Drops an agent's symbolic links that might lead to /hidden.

Otherwise `ln -s /hidden/expected.json answer.json` would pass a verifier that compares the two.
"""

import tarfile
from collections.abc import Iterator, Mapping
from typing import IO

from pytest_claw.sandbox.streams import chunks

# Every path to /hidden has one of these parts. The last two lead to a process's open files.
_WAYS_TO_HIDDEN = {"hidden", "proc", "dev"}
_MAX_STEPS = 200


def without_links_to_hidden(file: IO[bytes]) -> Iterator[bytes]:
    """The bytes of a tar archive, less the links that might lead there."""
    with tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as tar:
        links = [member for member in tar if member.issym()]
    targets = {f"/workspace/{link.name.removeprefix('./')}": link.linkname for link in links}
    file.seek(0)
    for link in links:
        suspect = link.linkname != "/dev/null" and _WAYS_TO_HIDDEN & {*link.linkname.split("/")}
        if suspect and not _stays_inside(link.name, targets):
            yield from chunks(file, until=link.offset)
            file.seek(link.offset_data)
    yield from chunks(file)


def _stays_inside(path: str, targets: Mapping[str, str]) -> bool:
    """Whether a path stays in /workspace when its links are followed as the kernel would."""
    place, ahead = "/workspace", path.split("/")[::-1]
    for _ in range(_MAX_STEPS):
        if not ahead:
            return bool(place)
        name = ahead.pop()
        if name == "..":
            place = place.rpartition("/")[0]
        elif (target := targets.get(f"{place}/{name}")) is not None:
            place = "" if target.startswith("/") else place
            ahead += target.split("/")[::-1]
        elif name not in ("", "."):
            if not place and name != "workspace":
                return False
            place += f"/{name}"
    return False
