#!/usr/bin/env python
"""Answers the operation "launch": writes the agent's settings, and says how to start it."""

import json
import sys
from pathlib import Path


def main() -> None:
    request = json.load(sys.stdin)
    variables = request["variables"]
    # The agent gets this same home. The workspace is not the place: files there end up in the patch.
    settings = Path.home() / "example-agent.json"
    settings.write_text(json.dumps({"url": variables["ASSAY_GATEWAY_URL"], "model": variables["ASSAY_MODEL"]}))
    launch = {
        # An agent's own tools are not on its PATH.
        "command": [
            f"{request['tools']['python']}/bin/python",
            f"{request['pluginDir']}/agent.py",
            str(settings),
            variables["ASSAY_PROMPT_FILE"],
        ],
        "env": {"API_KEY": variables["ASSAY_GATEWAY_KEY"]},
    }
    json.dump({"protocol": 1, "launch": launch}, sys.stdout)


if __name__ == "__main__":
    main()
