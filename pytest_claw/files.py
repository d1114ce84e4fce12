"""Reads the files that people write, and writes ours atomically."""

import json
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from pytest_claw.errors import InputError

MAX_FILE_BYTES = 32 * 2**20
MAX_DEPTH = 64
MAX_VALUES = 2_000_000
COPY_BYTES = 2**20
"""The buffer for copying into an archive. With tarfile's 16 KiB, packing takes twice as long."""


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path}: larger than the limit of {max_bytes / 2**20:g} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def read_data(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Any:
    """A JSON or YAML file that a person wrote, as JSON values. Dates stay text."""
    return parse_data(read_text(path, max_bytes), path, is_json=path.suffix.lower() == ".json")


def parse_data(text: str, path: Path, *, is_json: bool, first_line: int = 1) -> Any:
    """Like `read_data`, for text that starts at `first_line` of the file."""
    try:
        data = _parse_json(text) if is_json else _parse_yaml(text)
        _check_size(data)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON: {error.msg}.{_quoting_hint(text, error.lineno)}"
        raise InputError(f"{path}, line {first_line - 1 + error.lineno}: {problem}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"not valid YAML: {error.problem}.{_quoting_hint(text, line)}"
        raise InputError(f"{path}, line {line}: {problem}") from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH}.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}.") from None
    return data


def _quoting_hint(text: str, line: int) -> str:
    has_placeholder = "{{" in "".join(text.split("\n")[line - 1 : line])
    return ' Put quotes around a value with braces: "{{ column }}".' if has_placeholder else ""


def _parse_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} appears twice. Keep one")
        mapping[key] = value
    return mapping


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _without_repeats([(k.value, None) for k, _ in node.value if isinstance(k, yaml.ScalarNode)])
        return super().construct_mapping(node, deep)

    def construct_date(self, node: yaml.ScalarNode) -> str:
        return str(node.value)

    def construct_number(self, node: yaml.ScalarNode) -> int | str:
        # YAML 1.1 reads the time 14:30 as 870 and the code 0123 as 83, which nobody means.
        misread = ":" in node.value or (node.value.isdigit() and node.value != str(int(node.value)))
        return node.value if misread else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_date)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)


def _parse_yaml(text: str) -> Any:
    # libyaml recurses in C, where very deep nesting would crash the process.
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise RecursionError
    return yaml.load(text, _Loader)


def _check_size(data: Any) -> None:
    """Enforces the size and depth limits. A YAML alias counts each time that it is used."""
    level, count = [data], 0
    for _ in range(MAX_DEPTH + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        count += sum(map(len, containers))
        if count > MAX_VALUES:
            raise ValueError(f"more than the limit of {MAX_VALUES:,} values")
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
        if not level:
            return
    raise RecursionError


def encode_json(value: Any, indent: int | None = None) -> bytes:
    # A model can emit half a surrogate pair; backslashreplace makes it a valid JSON escape.
    return json.dumps(value, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that becomes `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.part")
    try:
        yield scratch
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def link_or_copy(source: Path, path: Path) -> None:
    """Makes a hard link, which takes no more disk, or a copy where that is not possible."""
    path.unlink(missing_ok=True)
    try:
        os.link(source, path)
    except OSError:
        with replacing(path) as scratch:
            shutil.copyfile(source, scratch)


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    write_bytes(path, encode_json(value, indent) + b"\n")
