"""Calls the task's tools.

claw-tool                      lists them, with the JSON Schema of their arguments
claw-tool NAME '{"a": "b"}'    calls one, and prints its reply; `-` reads the arguments from stdin
"""

import json
import os
import sys
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit


def ask(method: str, path: str, body: bytes = b"") -> "tuple[int, str]":
    connection = HTTPConnection(urlsplit(os.environ["CLAW_URL"]).netloc)
    connection.request(method, path, body, {"Authorization": "Bearer " + os.environ["CLAW_TOKEN"]})
    response = connection.getresponse()
    return response.status, response.read().decode()


def main(arguments: "list[str]") -> int:
    if len(arguments) > 2 or "--help" in arguments or "-h" in arguments:
        print(__doc__)
        return 2
    if arguments:
        name, written = [*arguments, "{}"][:2]
        body = sys.stdin.buffer.read() if written == "-" else os.fsencode(written)
        status, text = ask("POST", "/tools/" + quote(name, safe=""), body)
    else:
        status, text = ask("GET", "/tools")
    if status >= 400:
        print(f"Error {status}: {text}")
        return 1
    if not arguments:
        text = "\n".join(json.dumps(t["function"], ensure_ascii=False) for t in json.loads(text))
    print(text)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
