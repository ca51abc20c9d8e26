apiVersion: 1
version: "1"
description: Counts what the agent did, from its events. It always passes.
metric:
  readsEvents: true
