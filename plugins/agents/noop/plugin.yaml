apiVersion: 1
version: "1"
description: Changes nothing. It shows that a task is not solved already.
agent:
  noEnvironment: true
  command: ["true"]
