"""Makes SIGTERM, which is how CI cancels a job, end a run as Ctrl-C does."""

import os
import signal
import threading

import pytest


class Termination:
    @classmethod
    def install(cls, config: pytest.Config) -> None:
        """Leaves alone a handler that is already there."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        if on_main_thread and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            config.pluginmanager.register(plugin := cls(), "claw-termination")
            signal.signal(signal.SIGTERM, plugin._handle)
            config.add_cleanup(_restore)

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._is_ending = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._is_ending = True

    pytest_sessionfinish = pytest_keyboard_interrupt

    def _handle(self, number: int, frame: object) -> None:
        if os.getpid() != self._pid:
            # A fork, as in an agent's process pool, expects to be ended.
            _restore()
            signal.raise_signal(number)
        # `timeout` and CI runners signal twice, and the second must not cut the summary short.
        elif not self._is_ending:
            self._is_ending = True
            raise KeyboardInterrupt


def _restore() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
