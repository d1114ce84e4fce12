"""Writes YAML that is easy to read and edit, with multi-line text as blocks."""

from pathlib import Path
from typing import Any

import yaml

from pytest_claw.files import write_bytes


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML quotes, and so escapes, any text that a block cannot hold as it is.
        style = "|" if "\n" in text else None
        escaped = any(mark in text for mark in "\x85\u2028\u2029")
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if escaped else style)


_Dumper.add_representer(str, _Dumper.represent_text)


def yaml_text(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def write_yaml(path: Path, data: Any, header: str) -> None:
    comment = "".join(f"# {line}\n" for line in header.splitlines())
    write_bytes(path, (comment + yaml_text(data)).encode())
