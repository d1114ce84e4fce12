"""The reference page of the bundled services: `python -m pytest_claw.service_reference`."""

import json
from collections.abc import Iterator

from pytest_claw.gateway.finder import bundled_services
from pytest_claw.gateway.service import Service
from pytest_claw.gateway.shapes import Shape
from pytest_claw.toolspec import ToolSpec

_INTRODUCTION = """\
# Service reference

<!-- Generated: python -m pytest_claw.service_reference > docs/service-reference.md -->

The tools and the data file of each bundled service. [Services](services.md) has the rules that they share.

- **Bold** parameters and fields are required. In data, an untyped field is text, and an omitted one is empty, 0, false or the first choice, unless `=` gives its default. An omitted date is null, and so is a number such as a salary, for which 0 would mislead.
- A *table* is a list of records, each with a required `id` and a free-form `extras` mapping, which the agent sees with the full record.
- A list tool gives `{"total", "page", "next_page", "items"}`. A data file's `page_size` (10) sets the length of a page.
- The final state has the data file's keys, and also `created`, `updated` and `deleted`, each with a list of records for every table: `state["created"]["events"]`.
"""  # noqa: E501

_KINDS = {"string": "", "integer": "int", "number": "number", "boolean": "bool"}
_FORMATS = {"date": "date", "date-time": "date and time"}


def render(services: list[Service] | None = None) -> str:
    services = services or bundled_services()
    index = " · ".join(f"[{service.name}](#{service.name})" for service in services)
    return "\n".join([_INTRODUCTION, index, *(line for s in services for line in _section(s)), ""])


def _section(service: Service) -> Iterator[str]:
    yield f"\n## {service.name}\n\n{service.description}\n"
    yield "| Tool | Effect | Parameters | Does |\n|---|---|---|---|"
    yield from (_tool_row(tool, service) for tool in service.tools)
    yield "\n| Data | Holds |\n|---|---|"
    for name, shape in (service.shape or {}).get("properties", {}).items():
        if name != "page_size":
            kind = "" if _kind(shape) else "text"
            yield f"| `{name}` | {kind}{_details(shape).removeprefix(': ')} |"


def _tool_row(tool: ToolSpec, service: Service) -> str:
    declared = service.effects[tool.name]
    effect = "[depends](services.md#effects)" if callable(declared) else declared
    return f"| `{tool.name}` | {effect} | {_fields(tool.parameters)} | {tool.description} |"


def _fields(record: Shape, implied: tuple[str, ...] = ()) -> str:
    return ", ".join(
        (f"**{name}**" if name in record["required"] else name) + _details(shape)
        for name, shape in record["properties"].items()
        if name not in implied
    ).replace("page: int = 1 (Ask for `next_page` until it is null)", "page")


def _details(shape: Shape) -> str:
    kind, default = _kind(shape), shape.get("default")
    is_implied = not default or default == shape.get("enum", [None])[0]
    about = shape.get("description", "").rstrip(".")
    if shape.get("unique") == "id":
        return f"Table{f' ({about})' if about else ''}: {_fields(shape['items'], ('id', 'extras'))}"
    return (
        (f": {kind}" if kind else "")
        + ("" if is_implied else f" = {json.dumps(default)}")
        + (f" ({about})" if about and not about.startswith(("Words or", "YYYY")) else "")
    )


def _kind(shape: Shape) -> str:
    if "anyOf" in shape:
        options = [option for option in shape["anyOf"] if option["type"] != "null"]
        return " or ".join(_kind(option) or "text" * (len(options) > 1) for option in options)
    if "enum" in shape:
        return "/".join(shape["enum"])
    if "properties" in shape:
        return f"{{{_fields(shape)}}}"
    if shape.get("type") == "array":
        return f"[{_kind(shape['items']) or 'text'}]"
    if shape.get("type") == "object":
        return f"{{key: {_kind(shape['additionalProperties']) or 'text'}}}"
    return _FORMATS.get(shape.get("format", "")) or _KINDS.get(shape.get("type", ""), "any")


if __name__ == "__main__":
    print(render(), end="")
