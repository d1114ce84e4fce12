"""`claw fetch`: completes a checkout of Claw-Eval with the files that its repository leaves out."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.published import fixtures_archive
from pytest_claw.reporting.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkout", type=Path, help="the folder that has README.md and tasks/")
    parser.add_argument(
        "--archive", type=Path, metavar="FILE", help="a fixtures.tar.gz that you already have"
    )


def run(args: Namespace) -> int:
    root = args.checkout.parent if args.checkout.name == "tasks" else args.checkout
    if not (root / "tasks").is_dir():
        raise InputError(f"{root} has no tasks/ folder. Name a checkout of Claw-Eval.")
    if args.archive:
        added = fixtures_archive.add_missing(args.archive, root / "tasks")
    else:
        added = _from_the_hub(root)
    tasks = {file.relative_to(root / "tasks").parts[0] for file in added}
    print(f"Added {counted(len(added), 'file')} to {counted(len(tasks), 'task')}.")
    return 0


def _from_the_hub(root: Path) -> list[Path]:
    url = fixtures_archive.address_in(root / "README.md")
    print(f"Downloading {url}. It is large.", file=sys.stderr)
    # Not in the system's temporary folder, which may be held in memory.
    with tempfile.TemporaryDirectory(prefix=".claw-", dir=root) as scratch:
        fixtures_archive.download(url, archive := Path(scratch, "fixtures.tar.gz"))
        return fixtures_archive.add_missing(archive, root / "tasks")
