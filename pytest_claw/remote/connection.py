"""One end of the channel between the controller and a remote worker.

Over a network, a peer can vanish without closing anything. So each end shows that it is alive, and
gives the other up after a time of silence.
"""

import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pytest_claw.remote.messages import Answer, Heartbeat, Message, Refusal, Request, decode, encode

_BEATS_PER_TIMEOUT = 6


class RemoteConnection:
    def __init__(
        self,
        channel: Any,
        timeout: float,
        on_message: Callable[[Message | None], None],
        on_silence: Callable[[], None],
    ) -> None:
        """`on_message` runs on execnet's receiver thread, and gets None when the channel closes."""
        self._channel = channel
        self._interval = timeout / _BEATS_PER_TIMEOUT
        self._on_message = on_message
        self._on_silence = on_silence
        self._outbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._numbers = itertools.count()
        self._questions: dict[int, Future[Any]] = {}
        self._started = False
        self._missed_beats = 0
        self._closed = threading.Event()

    def listen(self) -> None:
        self._channel.setcallback(self._receive, endmarker=None)

    def start(self) -> None:
        """Starts the heartbeats. The worker goes first, so a run without tasks has none."""
        self._started = True
        self.post(Heartbeat())
        for job in (self._send_posted, self._watch):
            threading.Thread(target=job, daemon=True).start()

    def post(self, message: Message) -> None:
        """Queues a message without waiting, so that a silent peer holds up nobody else."""
        if not self._closed.is_set():
            self._outbox.put(message)

    def ask(self, name: str, *arguments: Any) -> Any:
        """Waits for the other end's `answer`, and raises the OSError of its `refuse`."""
        number = next(self._numbers)
        reply = self._questions[number] = Future()
        try:
            self._channel.send(encode(Request(number, name, arguments)))
            if self._closed.is_set():
                raise ConnectionError("The controller has gone.")
            return reply.result()
        finally:
            del self._questions[number]

    def answer(self, number: int, value: Any) -> None:
        self.post(Answer(number, value))

    def refuse(self, number: int, error: OSError) -> None:
        self.post(Refusal(number, error.errno, error.strerror))

    def _receive(self, sent: list[Any] | None) -> None:
        self._missed_beats = 0
        if sent and not self._started:
            self.start()
        match message := decode(sent) if sent else None:
            case Heartbeat():
                pass
            case Answer(number, value):
                self._questions.get(number, Future()).set_result(value)
            case Refusal(number, code, text):
                self._questions.get(number, Future()).set_exception(OSError(code, text))
            case None:
                self._closed.set()
                self._on_message(None)
                for reply in list(self._questions.values()):
                    if not reply.done():
                        reply.set_exception(ConnectionError("The controller has gone."))
            case _:
                self._on_message(message)

    def _send_posted(self) -> None:
        with suppress(OSError):  # The receiver learns of a closed channel too.
            while not self._closed.is_set():
                message: Message = Heartbeat()
                with suppress(queue.Empty):
                    message = self._outbox.get(timeout=self._interval)
                self._channel.send(encode(message))

    def _watch(self) -> None:
        # Counts beats instead of reading the clock, so that a pause here is not the peer's silence.
        while not self._closed.wait(self._interval):
            self._missed_beats += 1
            if self._missed_beats > _BEATS_PER_TIMEOUT:
                self._on_silence()
                return
