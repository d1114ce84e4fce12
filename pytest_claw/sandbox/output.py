"""Keeping a bounded part of what a command prints."""

import codecs

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class CappedOutput:
    """Keeps the start and the end of a stream, `limit` bytes in all. Errors tend to come last."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._head_size = limit - limit // 2
        self._kept = bytearray()
        self._total = 0

    def write(self, chunk: bytes) -> None:
        self._total += len(chunk)
        self._kept += chunk
        if (excess := len(self._kept) - self._limit) > 0:
            del self._kept[self._head_size : self._head_size + excess]

    @property
    def content(self) -> bytes:
        return bytes(self._kept)

    @property
    def text(self) -> str:
        if self._total <= self._limit:
            return self._kept.decode("utf-8", "replace")
        # An incremental decoder holds back a character that the cut has split.
        head = codecs.getincrementaldecoder("utf-8")("replace").decode(
            self._kept[: self._head_size]
        )
        tail = self._kept[self._head_size :].lstrip(_CONTINUATION_BYTES).decode("utf-8", "replace")
        return f"{head}\n[output cut: {self._total - self._limit:,} bytes left out]\n{tail}"
