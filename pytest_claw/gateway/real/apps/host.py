"""The process of one instance of an app: imports it, and serves it on a loopback port.

A reply is held back until the app has done all its work on the request, such as a commit or a
background task. Otherwise the next call, or the grader, could see the state from before it.
"""

import inspect
import json
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

from pytest_claw.gateway.real.apps.listing import describe
from pytest_claw.gateway.values import lenient_copy

ROUTES_FILE = "routes.json"
USE_OWN_FOLDER = "Give it a path in its own folder, as with `env: {DATABASE: '${dir}/app.db'}`."
"""Ends the message about a shared database, which is the task's mistake whatever the agent sent."""


def main(reference: str, port: str, state: str, scratch: str, purpose: str) -> None:
    """The state is served at a path that is named after `scratch`, which no agent knows."""
    _keep_databases_in(Path(scratch).resolve())
    app = pkgutil.resolve_name(reference.removesuffix("()"))
    app = app() if reference.endswith("()") else app
    if not callable(app) or not inspect.signature(app).parameters:
        sys.exit(f"{reference} is no WSGI or ASGI app. If it makes one, write {reference}().")
    if purpose == "list":
        Path(scratch, ROUTES_FILE).write_text(json.dumps(describe(app), default=str))

    def read_state() -> bytes:
        value = pkgutil.resolve_name(state)
        return json.dumps(lenient_copy(value() if callable(value) else value)).encode()

    is_async = inspect.iscoroutinefunction(app) or inspect.iscoroutinefunction(app.__call__)
    serve = _serve_asgi if is_async else _serve_wsgi
    serve(app, int(port), f"/{Path(scratch).name}", read_state)


def _keep_databases_in(scratch: Path) -> None:
    """Ends the process if it opens an SQLite file that all trials, and its team, would share."""
    os.environ["TMPDIR"] = str(scratch)

    def check(event: str, args: tuple[Any, ...]) -> None:
        if event != "sqlite3.connect":
            return
        name, options = os.fsdecode(args[0]), ""
        if name.startswith("file:"):
            name, _, options = unquote(name.removeprefix("file:")).partition("?")
        if "mode=ro" not in options and not Path(name).resolve().is_relative_to(scratch):
            _end(
                f"The app opens the database {name}, which all trials would share. {USE_OWN_FOLDER}"
            )

    sys.addaudithook(check)


def _refuse_event_stream(headers: Iterable[tuple[str, str]]) -> None:
    """Such a reply may never end, and the agent's other requests would wait behind it."""
    for name, value in headers:
        if name.lower() == "content-type" and value.lower().startswith("text/event-stream"):
            _end(
                "The app replies with an event stream, which `app:` cannot pass on. "
                "If it is an MCP server, give the command that starts it under `mcp:` instead."
            )


def _end(reason: str) -> NoReturn:
    print(reason, file=sys.stderr, flush=True)
    os._exit(1)  # The app could catch an exception.


def _serve_wsgi(app: Any, port: int, state_path: str, read_state: Callable[[], bytes]) -> None:
    import logging

    from werkzeug.serving import make_server
    from werkzeug.test import run_wsgi_app

    def checked(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            _refuse_event_stream(headers)
            return start_response(status, headers, exc_info)

        return app(environ, start)

    def whole(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        if environ["PATH_INFO"] == state_path:
            body, status, headers = [read_state()], "200 OK", []
        else:
            parts, status, sent = run_wsgi_app(checked, environ, buffered=True)
            body, headers = list(parts), sent.to_wsgi_list()
        start_response(status, headers)
        return body

    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    make_server("127.0.0.1", port, whole, threaded=True).serve_forever()


def _serve_asgi(app: Any, port: int, state_path: str, read_state: Callable[[], bytes]) -> None:
    try:
        import uvicorn
    except ImportError:
        sys.exit("An ASGI app needs: pip install uvicorn")

    async def whole(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        held: list[Any] = []

        async def hold(message: Any) -> None:
            headers = message["headers"] = list(message.get("headers", ()))
            _refuse_event_stream((n.decode("latin-1"), v.decode("latin-1")) for n, v in headers)
            held.append(message)

        try:
            if scope["path"] == state_path:
                body = {"type": "http.response.body", "body": read_state()}
                held += [{"type": "http.response.start", "status": 200}, body]
            else:
                await app(scope, receive, hold)
        except Exception:
            traceback.print_exc()
        for message in held:
            await send(message)

    uvicorn.run(whole, host="127.0.0.1", port=port, log_level="warning", ws="none")


if __name__ == "__main__":
    main(*sys.argv[1:])
