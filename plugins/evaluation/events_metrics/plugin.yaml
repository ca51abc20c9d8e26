apiVersion: 1
version: "1"
description: Counts what the agent did, from its events. It always passes.
metric:
  outputs: [modelCalls, messages, toolCalls, toolResults, subagents, toolCallsByName]
  readsEvents: true
