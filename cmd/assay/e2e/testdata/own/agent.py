#!/usr/bin/env python
"""A user's own agent: it runs each shell command that the model asks for."""

import json
import os
import subprocess
import sys
import urllib.request

tools = [
    {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in ("sh", "delegate")
]
with open(sys.argv[1]) as prompt:
    messages = [{"role": "user", "content": prompt.read()}]
while True:
    request = urllib.request.Request(
        os.environ["BASE_URL"] + "/chat/completions",
        json.dumps({"model": "its-own-choice", "temperature": 1, "messages": messages, "tools": tools}).encode(),
        {"Authorization": "Bearer " + os.environ["ASSAY_GATEWAY_KEY"], "Content-Type": "application/json"},
    )
    message = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
    if not message.get("tool_calls"):
        break
    messages.append(message)
    for call in message["tool_calls"]:
        command = json.loads(call["function"]["arguments"])["command"]
        output = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
        print(output)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})
