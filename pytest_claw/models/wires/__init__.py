"""The three protocols in which agents talk to models."""

from pytest_claw.models.wires.base import Wire
from pytest_claw.models.wires.chat import Chat
from pytest_claw.models.wires.messages import Messages
from pytest_claw.models.wires.responses import Responses

WIRES: dict[str, Wire] = {"chat": Chat(), "responses": Responses(), "messages": Messages()}
