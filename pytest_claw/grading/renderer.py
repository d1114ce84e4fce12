"""Provides the sandboxes that open files for grading, and classifies their errors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pytest_claw.errors import SandboxError, TaskError
from pytest_claw.evidence.images import ImageStore
from pytest_claw.grading.recording import note, unscorable, waiting
from pytest_claw.media.confined import Job, MediaError, MissingProgram, OutOfRange, TookTooLong
from pytest_claw.media.pictures import as_png, for_model
from pytest_claw.sandbox.lazy import LazySandbox

if TYPE_CHECKING:
    from PIL.Image import Image

STEP_SECONDS = 60


class Renderer:
    """Opens the agent's files, or the task's if `trusted`. `new_sandbox` must start lazily."""

    def __init__(
        self, new_sandbox: Callable[[], LazySandbox], images: ImageStore, *, trusted: bool
    ) -> None:
        self._new_sandbox = new_sandbox
        self._images = images
        self._trusted = trusted
        self._sandboxes: WeakSet[LazySandbox] = WeakSet()
        self._decoding = self.sandbox()
        self.seconds = self._decoding.stretched(STEP_SECONDS)

    def sandbox(self) -> LazySandbox:
        self._sandboxes.add(sandbox := self._new_sandbox())
        return sandbox

    def job(self) -> Job:
        """Starts a time-limited job in the sandbox where only decoders run, never agents' code."""
        return Job(self._decoding, self.seconds)

    @contextmanager
    def classify_errors(self, subject: str) -> Iterator[None]:
        """Fails the item for an agent's bad file, and errors the trial for a bad reference."""
        try:
            with waiting():
                yield
        except (MediaError, OSError) as error:
            message = f"{subject}: {error.strerror if isinstance(error, OSError) else error}."
            if isinstance(error, MissingProgram) or (
                self._trusted and isinstance(error, TookTooLong)
            ):
                raise unscorable(SandboxError(message)) from None
            # A page or a time to look at may come from the agent's answer.
            if self._trusted and not isinstance(error, OutOfRange):
                raise unscorable(TaskError(f"media.reference: {message}")) from None
            if "/hidden/" in subject and not self._trusted:
                message += " Open hidden files with media.reference."
            raise AssertionError(message) from None

    def note(self, source: str, value: Any, images: Sequence[str] = ()) -> None:
        note(f"media.{'reference.' * self._trusted}{source}", value, images)

    def record(self, source: str, pictures: Sequence["Image"]) -> list[bytes]:
        """Records the pictures as evidence, as a judge would get them, and returns exact PNGs."""
        names = [self._images.add(for_model(picture)) for picture in pictures]
        self.note(source, "{}x{}".format(*pictures[0].size), names)
        return [as_png(picture) for picture in pictures]

    def close(self) -> None:
        for sandbox in list(self._sandboxes):
            sandbox.close()
