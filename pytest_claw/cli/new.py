"""`claw new`: writes a small working task, for the user to adapt."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.errors import InputError

TEMPLATES = Path(__file__).with_name("templates")
KINDS = ("general", "repair", "multimodal", "multi-turn")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="becomes tasks/NAME; a path is taken as it is")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="start from a chat transcript, or from a saved trial's folder",
    )
    start.add_argument(
        "--group",
        choices=KINDS,
        default="general",
        help="repair is a general task in the workspace (default: general, on services)",
    )
    parser.add_argument(
        "--openapi", type=Path, metavar="FILE", help="write services/NAME.py from an OpenAPI 3 file"
    )
    parser.add_argument(
        "--paths", nargs="+", metavar="PREFIX", help="with --openapi: only the paths that start so"
    )


def run(args: Namespace) -> int:
    if args.openapi:
        from pytest_claw.cli.openapi.command import write_service

        return write_service(args.name, args.openapi, tuple(args.paths or [""]))
    name = Path(args.name)
    folder = name if len(name.parts) > 1 else "tasks" / name
    if args.source:
        from pytest_claw.cli.incident import start_from

        _require_new(folder)
        print(f"\n{start_from(args.source, folder)}\nRun it:  pytest {folder} --claw-model=MODEL")
        return 0
    scaffold(folder, args.group)
    print(f"\nRun its solution:  pytest {folder}\nTest its grader:   claw check {folder}")
    return 0


def _require_new(folder: Path) -> None:
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name.")


def scaffold(folder: Path, kind: str) -> None:
    _require_new(folder)
    for template in sorted((TEMPLATES / kind).rglob("*.template")):
        copy_template(template, folder / template.relative_to(TEMPLATES / kind).with_suffix(""))


def copy_template(template: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(template.read_bytes())
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from None
    print(f"wrote {target}")
