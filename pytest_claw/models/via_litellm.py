"""The transport for every provider that litellm knows."""

import asyncio
import json
import os
import threading
from functools import cache
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.models.failures import Failure, Kind, classify
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transport import Received, encode_request

_NO_KEY = "no-key"
"""Given no key at all, litellm would send the provider's own variable to any `base_url`."""

_starting = threading.Lock()


@cache
def _start() -> tuple[Any, asyncio.AbstractEventLoop]:
    # Otherwise the import downloads a price list, and loads any .env above the installation.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    # Its synchronous client hangs under hundreds of threads, so all calls share one event loop.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="claw-litellm", daemon=True).start()
    return litellm, loop


def _runtime() -> tuple[Any, asyncio.AbstractEventLoop]:
    with _starting:
        return _start()


def is_provider(name: str) -> bool:
    return name in _runtime()[0].provider_list


class LitellmTransport:
    def __init__(self, spec: ModelSpec) -> None:
        self._litellm, self._loop = _runtime()
        key = spec.key() or (_NO_KEY if spec.url else None)
        self._target = {"model": spec.model, "api_base": spec.url, "api_key": key}
        try:
            self._litellm.get_llm_provider(spec.model)
        except self._litellm.BadRequestError:
            raise InputError(
                f"{spec.label}: not an alias in claw.yaml, and litellm knows no provider for "
                f"{spec.model!r}. Write PROVIDER/NAME, or NAME@URL for your own server."
            ) from None
        if key is None:
            _require_key(self._litellm, spec)
        try:
            self._info = self._litellm.model_cost.get(spec.model) or {}
        except Exception:
            self._info = {}

    def has_price(self) -> bool:
        return self._info.get("input_cost_per_token") is not None

    def supports_vision(self) -> bool | None:
        return self._info.get("supports_vision")

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        # A copy, since litellm edits the messages that it is given.
        arguments = json.loads(encode_request(request)) | self._target
        return asyncio.run_coroutine_threadsafe(self._send(arguments, timeout), self._loop).result()

    async def _send(self, arguments: dict[str, Any], timeout: float) -> Received:
        try:
            async with asyncio.timeout(timeout):
                response = await self._litellm.acompletion(**arguments, max_retries=0)
        except TimeoutError:
            raise Failure(Kind.TIMEOUT, f"no reply within {timeout:g} s") from None
        except Exception as error:
            raise classify(getattr(error, "status_code", 500), str(error)) from None
        cost = response._hidden_params.get("response_cost") if self.has_price() else None
        return Received(response.model_dump(warnings=False), cost)


def _require_key(litellm: Any, spec: ModelSpec) -> None:
    missing = litellm.validate_environment(spec.model)["missing_keys"]
    if names := [name for name in missing if name.endswith("_API_KEY")]:
        raise InputError(f"{spec.label} needs a key. Set {' or '.join(names)}.")
