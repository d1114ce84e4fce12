"""The Read, Write and Edit tools."""

import codecs
import errno
import io
import re
from itertools import islice
from typing import Annotated, Any

from pytest_claw.media.kinds import kind_of_content, kind_of_name
from pytest_claw.media.showing import Selection
from pytest_claw.tools.base import ToolContext, system_tool
from pytest_claw.tools.media import media_reply
from pytest_claw.toolspec import ToolReply

MAX_FILE_BYTES = 32 * 2**20
MAX_READ_BYTES = 100_000
DEFAULT_LINES = 2000
_SHOWN = ("image", "pdf", "video")

FilePath = Annotated[str, "Absolute, or relative to /workspace.", {"minLength": 1}]


@system_tool("Read")
def read(
    context: ToolContext,
    file_path: FilePath,
    offset: Annotated[int, "The first line to read, from 1.", {"minimum": 0}] = 1,
    limit: Annotated[int, "How many lines to read.", {"minimum": 1}] = DEFAULT_LINES,
    pages: Annotated[str, "For a PDF, the pages to read, such as 1-5."] = "",
) -> ToolReply:
    """Reads a text file, or shows you an image or pages of a PDF."""
    try:
        content = context.sandbox.read_bytes(file_path, MAX_FILE_BYTES)
    except OSError as error:
        if error.errno != errno.EFBIG or kind_of_name(file_path) not in _SHOWN:
            raise
        return media_reply(context, file_path, Selection(pages))
    binary_media = b"\0" in content[:8192] and kind_of_name(file_path) in _SHOWN
    if binary_media or kind_of_content(content) in _SHOWN:
        return media_reply(context, file_path, Selection(pages), content)
    return text_reply(content, offset, limit)


def text_reply(content: bytes, offset: int, limit: int) -> ToolReply:
    if b"\0" in content[:8192]:
        return ToolReply.error(415, "This is not a UTF-8 text file. Use Bash to inspect it.")
    total = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
    skipped = max(offset - 1, 0)
    if skipped >= max(total, 1):
        return ToolReply.error(400, f"The offset is past the end: the file has {total} lines.")
    shown = b"".join(islice(io.BytesIO(content), skipped, min(skipped + limit, total)))
    last, note = min(skipped + limit, total), ""
    if len(shown) > MAX_READ_BYTES:
        shown = shown[: shown.rfind(b"\n", 0, MAX_READ_BYTES) + 1 or MAX_READ_BYTES]
        last = skipped + max(shown.count(b"\n"), 1)
        if not shown.endswith(b"\n"):
            note = f"Line {last} is cut after {MAX_READ_BYTES:,} bytes; use Bash for the rest. "
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(shown, final=not note)
    if last < total:
        note += f"These are lines {skipped + 1}-{last} of {total}. Go on with offset={last + 1}."
    body: dict[str, Any] = {"content": text, "total_lines": total}
    return ToolReply({**body, "truncated": note.strip()} if note else body)


@system_tool("Write")
def write(context: ToolContext, file_path: FilePath, content: str) -> ToolReply:
    """Creates or replaces a text file, and creates its folders."""
    encoded = _encode(content)
    context.sandbox.write_bytes(file_path, encoded)
    return ToolReply({"file_path": file_path, "bytes_written": len(encoded)})


@system_tool("Edit")
def edit(
    context: ToolContext,
    file_path: FilePath,
    old_string: Annotated[str, "The exact text to replace.", {"minLength": 1}],
    new_string: str,
    replace_all: Annotated[bool, "Otherwise old_string must occur exactly once."] = False,
) -> ToolReply:
    """Replaces text in a file, and leaves the rest as it is."""
    content = context.sandbox.read_bytes(file_path, MAX_FILE_BYTES)
    old, new = _encode(old_string), _encode(new_string)
    # Models write \n whatever the file uses.
    all_crlf = 0 < content.count(b"\r\n") == content.count(b"\n")
    if b"\r" not in old and (all_crlf or old not in content):
        old, new = _with_crlf(old), _with_crlf(new)
    count = content.count(old)
    if count == 0:
        return ToolReply.error(409, "old_string is not in the file. Mind the white space.")
    if not replace_all and content.find(old) != content.rfind(old):
        return ToolReply.error(
            409, "old_string occurs more than once. Add the text around it, or set replace_all."
        )
    if len(content) + count * (len(new) - len(old)) > MAX_FILE_BYTES:
        return ToolReply.error(413, f"The file would grow past {MAX_FILE_BYTES:,} bytes.")
    context.sandbox.write_bytes(file_path, content.replace(old, new))
    return ToolReply({"file_path": file_path, "replacements": count})


def _encode(text: str) -> bytes:
    # A model can emit half a surrogate pair.
    return text.encode("utf-8", "replace")


def _with_crlf(text: bytes) -> bytes:
    return re.sub(rb"\r?\n", b"\r\n", text)
