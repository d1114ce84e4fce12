"""`claw new NAME --openapi=FILE`: writes the service's file, and says what was left out."""

import re
import sys
from pathlib import Path

from pytest_claw.cli.openapi.source import service_source
from pytest_claw.errors import InputError


def write_service(name: str, spec: Path, prefixes: tuple[str, ...]) -> int:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,31}", name):
        raise InputError(f"A service's name is one short word, such as shop, not {name!r}.")
    target, warnings = Path("services", f"{name}.py"), list[str]()
    if target.exists():
        raise InputError(f"{target} exists already. Choose another name.")
    try:
        source, routes = service_source(name, spec, prefixes, warnings.append)
    finally:
        for warning in dict.fromkeys(warnings):
            print(f"{spec}: {''.join(filter(str.isprintable, warning))}", file=sys.stderr)
    try:
        target.parent.mkdir(exist_ok=True)
        target.write_text(source, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from None
    print(f"wrote {target}, with {routes} route{'s' * (routes != 1)} to fill in")
    print(f"\nIn task.yaml:   services: {{{name}: data/{name}.yaml}}")
    print(f'In your agent:  base_url = env.serve().service_url("{name}")')
    return 0
