"""Replaces the published real-web servers' access to the host's network and disk."""

import os
import tempfile
from contextlib import ExitStack, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from charset_normalizer import from_bytes

from pytest_claw.errors import ServiceError
from pytest_claw.gateway.live_web import public_http
from pytest_claw.published.stand_ins import run_privately

SEARCH_ATTEMPTS = 3
# The search client reports any exception as -1. A bad query is a 400, and is the agent's doing.
_NOT_ANSWERING = (-1, 401, 402, 403, 429)


class LiveWeb:
    def __init__(self, server_folder: Path, resources: ExitStack) -> None:
        self.outage: ServiceError | None = None
        """Set when the search fails, since the server would turn that into an empty result."""
        self._client = server_folder / "search_serp.py"
        cache = resources.enter_context(tempfile.TemporaryDirectory(prefix="claw-web-"))
        self.variables = {"WEB_REAL_CACHE_DIR": cache}
        fetcher = SimpleNamespace(get=_get)
        self.modules: dict[str, object] = {
            "httpx": SimpleNamespace(Client=lambda **settings: nullcontext(fetcher)),
            "search_serp": SimpleNamespace(search_serp=self._search),
        }

    def _search(self, **query: Any) -> Any:
        variables = {k: v for k, v in os.environ.items() if k.startswith("SERP_")}
        try:
            search = run_privately(self._client, variables, {}).search_serp
        except Exception as error:
            self.outage = ServiceError(f"{self._client} cannot be used: {error}")
            raise
        for _ in range(SEARCH_ATTEMPTS):
            found = search(**query)
            if found["status"] not in _NOT_ANSWERING and found["status"] < 500:
                return found
        self.outage = ServiceError(
            f"The search service is not answering (status {found['status']}). Check SERP_DEV_KEY."
        )
        raise self.outage


def _get(url: str) -> SimpleNamespace:
    """Fetches a page. The agent chooses the URL, so only public addresses are allowed."""
    try:
        page = public_http.download(url)
    except public_http.FetchError as error:
        return SimpleNamespace(status_code=error.status)
    text = str(from_bytes(page.body).best() or "")
    return SimpleNamespace(status_code=200, text=text, headers={"content-type": page.media_type})
