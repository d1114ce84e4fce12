from datetime import date
from pathlib import Path

import pytest

from pytest_claw.files import read_data
from pytest_claw.gateway.finder import BUNDLED_SERVICES, find_service
from pytest_claw.gateway.gateway import Gateway

SAMPLES = read_data(Path(__file__).with_name("samples.yaml"))


class Client:
    """`client.send_message(...)` gives the reply, or the status if the call failed."""

    def __init__(self, name, data=None, **options):
        self.service = find_service(name, BUNDLED_SERVICES)
        state = self.service.check(SAMPLES[name] if data is None else data, name)
        self.running = self.service.start(state, today=date(2026, 4, 2), options=options)
        self.gateway = Gateway([self.running])

    @property
    def state(self):
        return self.running.state

    def __getattr__(self, function):
        tool = function if function in self.gateway.tools else f"{self.service.name}_{function}"
        assert tool in self.gateway.tools

        def call(**args):
            call = self.gateway.call(tool, args)
            assert not call.crash, call.crash
            return call.response if call.ok else call.status

        return call


@pytest.fixture
def start():
    return Client
