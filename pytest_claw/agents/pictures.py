"""Which of a conversation's pictures go into the next request.

The trace names every picture. A request carries the attachments and the newest of the others, and
a note in place of each one that it leaves out. Claude signs its thinking together with all that
came before, so thinking from before such a change is left out too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call, Message
from pytest_claw.media.pictures import MAX_REQUEST_BYTES, as_png, data_url, pixels_of

# Some providers take only 50 pictures in a request.
MAX_PICTURES = 48
MAX_PIXELS = 40_000_000

TOO_OLD = "[This picture was removed to save room. Open the file again if you need it.]"
UNSEEN = "[A picture belongs here, but you cannot be sent pictures.]"

Part = dict[str, Any]


def captioned(names: Sequence[str], body: Any) -> list[Part]:
    """Content parts for a tool's pictures, each after its caption from the tool's reply."""
    captions = body.get("images", []) if isinstance(body, dict) else []
    parts: list[Part] = []
    for index, name in enumerate(names):
        if len(captions) == len(names):
            parts.append({"type": "text", "text": f"{captions[index]}:"})
        parts.append({"type": "image", "image": name})
    return parts


def pictures_message(calls: Sequence[Call]) -> Message:
    """Most providers take no pictures in a tool message, so they follow in a user message."""
    parts: list[Part] = []
    for call in calls:
        parts.append({"type": "text", "text": f"From {call.tool}."})
        parts += captioned(call.images, call.response)
    return {"role": "user", "content": parts}


def sight_test(question: str = "Say OK.") -> list[Message]:
    """A request that only a model without vision refuses. Its picture is blue."""
    from PIL import Image

    url = data_url(as_png(Image.new("RGB", (64, 64), "blue")))
    parts = [{"type": "text", "text": question}, {"type": "image_url", "image_url": {"url": url}}]
    return [{"role": "user", "content": parts}]


@dataclass
class _Picture:
    message: int
    share: float
    """Of the budget, by whichever of the three limits it uses most."""
    url: str
    """Kept while the picture is shown, so that it is read and encoded only once."""

    @property
    def shown(self) -> bool:
        return bool(self.url)


@dataclass
class ImageWindow:
    """One conversation's pictures. The conversation may only grow between calls."""

    store: ImageStore
    blind: bool = False
    budget: float = 1.0
    opening: int = 1
    """The place of the prompt and its attachments among the messages."""
    _pictures: list[_Picture] = field(default_factory=list)
    _sent: set[int] = field(default_factory=set)
    """The numbers of the pictures that the last request showed."""
    _changed_before: int = 0
    """How many messages there were when a picture last gave way to a note."""

    def request(self, messages: Sequence[Message]) -> list[Message]:
        for index, name in list(_named(messages))[len(self._pictures) :]:
            content = self.store.read(name)
            share = max(
                1 / MAX_PICTURES, pixels_of(content) / MAX_PIXELS, len(content) / MAX_REQUEST_BYTES
            )
            self._pictures.append(_Picture(index, share, data_url(content)))
        if not self._pictures:
            return list(messages)
        if self._used() > self.budget + 1e-9:
            self._make_room(newest=len(messages) - 1)
        sent = {n for n, picture in enumerate(self._pictures) if picture.shown and not self.blind}
        if self._sent - sent:
            self._changed_before = len(messages)
        self._sent = sent
        earlier = map(_without_signed_thinking, messages[: self._changed_before])
        pictures = iter(self._pictures)
        return [self._expand(m, pictures) for m in (*earlier, *messages[self._changed_before :])]

    @property
    def shown(self) -> int:
        return 0 if self.blind else sum(picture.shown for picture in self._pictures)

    def shrink(self) -> None:
        """For a model with less room than the budget assumes. The next request has fewer."""
        shown = [picture for picture in self._pictures if picture.shown]
        if len(shown) == 1:
            shown[0].url = ""  # The budget stays, since another picture may still fit.
        else:
            self.budget = self._used() / 2

    def _used(self) -> float:
        return sum(picture.share for picture in self._pictures if picture.shown)

    def _make_room(self, newest: int) -> None:
        """Frees half at a time, since each removal makes a provider's prompt cache start over."""
        used = self._used()
        wanted_most = {newest: 2, self.opening: 1}
        for picture in sorted(self._pictures, key=lambda p: wanted_most.get(p.message, 0)):
            room = self.budget if picture.message in wanted_most else self.budget / 2
            if picture.shown and used > room + 1e-9 and self.shown > 1:
                picture.url = ""
                used -= picture.share

    def _expand(self, message: Message, pictures: Iterator[_Picture]) -> Message:
        if not isinstance(message.get("content"), list):
            return message
        parts = [self._part(next(pictures)) if _is_picture(p) else p for p in message["content"]]
        if message["role"] == "user" and all(part["type"] == "text" for part in parts):
            # Servers for text-only models often take no list of parts.
            return {**message, "content": "\n".join(part["text"] for part in parts)}
        return {**message, "content": parts}

    def _part(self, picture: _Picture) -> Part:
        if self.blind or not picture.shown:
            return {"type": "text", "text": UNSEEN if self.blind else TOO_OLD}
        return {"type": "image_url", "image_url": {"url": picture.url}}


def _without_signed_thinking(message: Message) -> Message:
    """Gemini's and OpenAI's signatures stay: they are required, and survive the change."""
    formats = [str(detail.get("format")) for detail in _dicts(message.get("reasoning_details"))]
    signed = any("signature" in b or "data" in b for b in _dicts(message.get("thinking_blocks")))
    if not (signed or any(name.startswith("anthropic") for name in formats)):
        return message
    return {key: message[key] for key in ("role", "content", "tool_calls") if key in message}


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _is_picture(part: Part) -> bool:
    return part.get("type") == "image"


def _named(messages: Sequence[Message]) -> Iterator[tuple[int, str]]:
    for index, message in enumerate(messages):
        if isinstance(message.get("content"), list):
            yield from ((index, part["image"]) for part in message["content"] if _is_picture(part))
