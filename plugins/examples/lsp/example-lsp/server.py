"""A language server on stdin and stdout, with definitions and references."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

METHOD_NOT_FOUND = -32601


def messages() -> Iterator[dict[str, Any]]:
    length = 0
    for line in sys.stdin.buffer:
        if line.lower().startswith(b"content-length:"):
            length = int(line.split(b":")[1])
        elif not line.strip():
            yield json.loads(sys.stdin.buffer.read(length))


def answer(request: dict[str, Any], **fields: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", "id": request["id"], **fields}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def lines_of(path: Path) -> list[str]:
    return path.read_text(errors="replace").split("\n")


def find(root: Path, params: dict[str, Any], before: str) -> list[dict[str, Any]]:
    """Lists the places where the word under the cursor follows a pattern."""
    at = params["position"]
    line = "".join(lines_of(path_of(params["textDocument"]["uri"]))[at["line"] : at["line"] + 1])
    words = [m[0] for m in re.finditer(r"\w+", line) if m.start() <= at["character"] <= m.end()]
    return [
        {
            "uri": path.as_uri(),
            "range": {"start": {"line": n, "character": m.start(1)}, "end": {"line": n, "character": m.end(1)}},
        }
        for word in words
        for path in sorted(root.rglob("*.py"))
        for n, text in enumerate(lines_of(path))
        for m in re.finditer(rf"{before}\b({word})\b", text)
    ]


def main() -> None:
    root = Path.cwd()
    for request in messages():
        method = request.get("method")
        if method == "exit":
            return
        if method is None or "id" not in request:
            continue
        if method == "initialize":
            root = path_of(request["params"].get("rootUri") or root.as_uri())
            answer(request, result={"capabilities": {"definitionProvider": True, "referencesProvider": True}})
        elif method == "textDocument/definition":
            answer(request, result=find(root, request["params"], r"\b(?:def|class)\s+"))
        elif method == "textDocument/references":
            answer(request, result=find(root, request["params"], ""))
        elif method == "shutdown":
            answer(request, result=None)
        else:
            answer(request, error={"code": METHOD_NOT_FOUND, "message": f"{method} is not supported"})


if __name__ == "__main__":
    main()
