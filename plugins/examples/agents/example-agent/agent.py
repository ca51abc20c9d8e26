"""A minimal coding agent: agent.py SETTINGS PROMPT_FILE. It knows nothing of Assay."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any

MAX_TURNS = 50
MAX_OUTPUT = 20_000
SHELL = {
    "type": "function",
    "function": {
        "name": "shell",
        "description": "Runs a shell command in the repository, and returns its output.",
        "parameters": {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
    },
}


def ask(settings: dict[str, str], messages: list[dict[str, Any]]) -> Any:
    request = urllib.request.Request(
        settings["url"] + "/chat/completions",
        json.dumps({"model": settings["model"], "messages": messages, "tools": [SHELL]}).encode(),
        {"Authorization": "Bearer " + os.environ["API_KEY"], "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def run(arguments: str) -> str:
    try:
        command = json.loads(arguments)["command"]
    except (ValueError, KeyError, TypeError):
        return 'The arguments must be {"command": "..."}.'
    print("$", command)
    done = subprocess.run(str(command), shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return f"{done.stdout[-MAX_OUTPUT:].decode(errors='replace')}[exit {done.returncode}]"


def main() -> None:
    settings = json.loads(Path(sys.argv[1]).read_text())
    messages: list[dict[str, Any]] = [{"role": "user", "content": Path(sys.argv[2]).read_text()}]
    for _ in range(MAX_TURNS):
        answer = ask(settings, messages)
        messages.append(answer)
        print(answer.get("content") or "")
        if not answer.get("tool_calls"):
            return
        for call in answer["tool_calls"]:
            output = run(call["function"]["arguments"])
            print(output)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})


if __name__ == "__main__":
    main()
