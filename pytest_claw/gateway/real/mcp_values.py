"""An MCP server's tools and results, as the gateway's own types."""

import base64
import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from mcp import types

from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.real.mcp_sdk import fields_of
from pytest_claw.gateway.values import strict_copy
from pytest_claw.media import pictures
from pytest_claw.media.confined import MediaError
from pytest_claw.toolspec import ToolReply, ToolSpec

REFUSED = 409
"""For `isError`, which gives no cause. A 400 would pass for a slip, and not for an attempt."""
_CRASHED = re.compile(r"Error executing tool [\w.-]+\Z|Error calling tool '[\w.-]+'(: |\Z)")
"""How version 2 of the Python SDK, and FastMCP, word an exception that is no `ToolError`."""


class McpTool(ToolSpec):
    def __init__(self, listed: types.Tool) -> None:
        parameters = {"type": "object", "properties": {}} | fields_of(listed)["inputSchema"]
        super().__init__(listed.name, listed.description or "", parameters)
        self.listed = listed

    def argument_error(self, args: Any) -> str | None:
        # The server has the last word on a schema that Python cannot apply, such as \p{L}.
        with suppress(Exception):
            return super().argument_error(args)
        return None

    @cached_property
    def _validator(self) -> Any:
        from jsonschema import Draft202012Validator
        from jsonschema.validators import validator_for
        from referencing import Registry

        # An empty registry fetches no `$ref` from the network.
        draft = validator_for(self.parameters, default=Draft202012Validator)
        return draft(self.parameters, registry=Registry())


def effect_of(tool: types.Tool) -> Effect | None:
    """What the annotations state. Their defaults would make every plain tool destructive."""
    hints = fields_of(tool.annotations or types.ToolAnnotations())
    if hints["readOnlyHint"]:
        return "read"
    if hints["destructiveHint"] is None:
        return None
    return "destroy" if hints["destructiveHint"] else "write"


def reply_of(result: types.CallToolResult) -> ToolReply:
    parts = [_part(block) for block in result.content]
    text = "\n".join(part for part in parts if isinstance(part, str))
    images = tuple(part for part in parts if isinstance(part, bytes))
    fields = fields_of(result)
    structured = fields["structuredContent"]
    if fields["isError"]:
        status = 500 if _CRASHED.match(text) else REFUSED
        return ToolReply({"error": text or structured or "The tool failed."}, status, images)
    return ToolReply(_decoded(text) if structured is None else structured, images=images)


def _part(block: types.ContentBlock) -> str | bytes:
    """A block as text, or as a picture."""
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ImageContent):
        with suppress(MediaError, ValueError):
            return pictures.for_model(pictures.decode(base64.b64decode(block.data)))
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    content = block.resource if isinstance(block, types.EmbeddedResource) else block
    if isinstance(content, types.TextResourceContents):
        return content.text
    return f"[{fields_of(content)['mimeType'] or 'binary'} content, which cannot be shown]"


def _decoded(text: str) -> Any:
    """Many servers send an object or a list as JSON text."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict | list):
            return strict_copy(value)
    return text
